/* Lets the program tidy up before Ctrl-C, or another signal that asks it to end, takes effect. */
#pragma once

#include <stdbool.h>

/* Call it once, before any driver starts. It leaves alone a signal that is ignored, as under nohup. */
void interrupt_start(void);

/* While any thread has a hold, such a signal is only noted. The last release then ends the program by it. */
void interrupt_hold(void);
void interrupt_release(void);
bool interrupt_is_noted(void);

/* A byte is written to `descriptor` when a signal is noted, or at once if one has been. -1 is for none. */
void interrupt_alert(int descriptor);
