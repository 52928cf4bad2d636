/* gpubench-mpi: the same program, on every rank of an MPI job. MPI's default error handler ends the whole
 * job, so no call here is tested. */
#include "backends/threads.h"
#include "base/memory.h"
#include "src/cli/commands.h"

#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

/* MPI counts in ints. */
enum { MESSAGE_BYTES = 1 << 30 };

static void barrier(void) {
    MPI_Barrier(MPI_COMM_WORLD);
}

static void broadcast(void *data, uint64_t bytes) {
    MPI_Bcast(data, (int)bytes, MPI_BYTE, 0, MPI_COMM_WORLD);
}

static void share(const void *mine, void *all, uint64_t bytes) {
    MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
}

static void send_to(int to, const void *data, uint64_t bytes) {
    for (uint64_t done = 0; done < bytes; done += MESSAGE_BYTES)
        MPI_Send((const char *)data + done, (int)size_min(bytes - done, MESSAGE_BYTES), MPI_BYTE, to, 0,
                 MPI_COMM_WORLD);
}

static void receive_from(int from, void *data, uint64_t bytes) {
    for (uint64_t done = 0; done < bytes; done += MESSAGE_BYTES)
        MPI_Recv((char *)data + done, (int)size_min(bytes - done, MESSAGE_BYTES), MPI_BYTE, from, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static bool has_message(int from) {
    int has = 0;
    MPI_Iprobe(from, 0, MPI_COMM_WORLD, &has, MPI_STATUS_IGNORE);
    return has;
}

static void abort_job(int status) {
    MPI_Abort(MPI_COMM_WORLD, status);
}

/* Ranks that the launcher left on the same cores take a share each, or their threads would be pinned
 * together. */
static void take_own_cores(MPI_Comm node, int local_rank) {
    int count, sharers = 0, turn = 0;
    MPI_Comm_size(node, &count);
    cpu_set_t mine, *all = memory_new((size_t)count, sizeof *all);
    CPU_ZERO(&mine);
    sched_getaffinity(0, sizeof mine, &mine);
    MPI_Allgather(&mine, sizeof mine, MPI_BYTE, all, sizeof mine, MPI_BYTE, node);
    for (int i = 0; i < count; i++) {
        sharers += CPU_EQUAL(&all[i], &mine);
        turn += i < local_rank && CPU_EQUAL(&all[i], &mine);
    }
    free(all);
    threads_keep_share(turn, sharers);
}

int main(int argc, char *argv[]) {
    Ranks ranks = {.barrier = barrier,
                   .broadcast = broadcast,
                   .share = share,
                   .send = send_to,
                   .receive = receive_from,
                   .has_message = has_message,
                   .abort = abort_job};
    int provided;
    MPI_Comm node;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &ranks.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks.count);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, ranks.rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &ranks.local_rank);
    /* mpirun gives each rank a terminal, wherever its own output goes. */
    setenv("NO_COLOR", "1", 0);
    commands_start();
    take_own_cores(node, ranks.local_rank);
    MPI_Comm_free(&node);
    if (ranks.rank > 0 && !freopen("/dev/null", "w", stdout))
        MPI_Abort(MPI_COMM_WORLD, ERROR_SYSTEM);
    int status = commands_main(argv + (argc > 0), &ranks);
    MPI_Finalize();
    return status;
}
