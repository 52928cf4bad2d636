/* A graph of tasks. A task names the data that it reads and writes, and the queue that it runs on. It depends
 * on the last earlier task that wrote any of that data, and, for what it writes, on all that have read it
 * since. So the result is that of running the tasks one by one in the order given, while those that share
 * nothing overlap. A dependency within a device is an event that its queue waits for, and the host goes on;
 * for any other the host waits. Data stays where it is until a task moves it.
 *
 * One thread at a time may use a graph, its data and its devices. */
#pragma once

#include "backends/device.h"
#include "src/schedule/timeline.h"

/* The end of a task that was queued. */
typedef struct Mark Mark;

/* Stands for some memory, or for nothing but an order that two tasks must keep. Starts zeroed. */
typedef struct Datum {
    Mark *writer;
    Mark **readers; /* the last on each queue */
    size_t reader_count;
} Datum;

enum { TASK_DATA = 3 };

typedef struct Task {
    Device *device; /* NULL for work that the calling thread does itself */
    int queue;
    Datum *reads[TASK_DATA], *writes[TASK_DATA]; /* NULL where unused */
    const char *name;                            /* these two label it in a timeline */
    uint64_t chunk;
} Task;

typedef struct Stamps Stamps;

/* Starts zeroed, apart from the first two. */
typedef struct Graph {
    bool is_traced;
    int device_number; /* for its trace events */
    Datum all;         /* read by every task */
    Stamps *stamps;
    size_t stamp_count;
} Graph;

/* Between these two the caller gives the task's work to the queue that the first returns, or, for NULL, does
 * it.
 */
Queue *graph_begin(Graph *graph, const Task *task);
void graph_end(Graph *graph, const Task *task);

bool graph_is_done(const Graph *graph);
/* Waits for every task, after an error too. The graph may then be used again. */
void graph_finish(Graph *graph);
/* After that, moves the times of the tasks into `timeline`. */
void graph_read_trace(Graph *graph, Timeline *timeline);
/* Forgets the tasks that touched it. */
void datum_clear(Datum *datum);
