/* The processors of a ring of four nodes, taking turns. Each bus access is an order on standard output,
 * which the simulator answers on standard input. */

#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t order(const char *verb, unsigned node, uint32_t first, uint32_t second)
{
    unsigned answer;

    printf("%s %u %u %u\n", verb, node, (unsigned)first, (unsigned)second);
    if (fflush(stdout) || scanf("%u", &answer) != 1)
        abort();
    return answer;
}

#define BASE(node) ((uintptr_t)(node) << 16)
#define NET_BUS_READ(address) order("read", (unsigned)((address) >> 16), (address) & 0xffff, 0)
#define NET_BUS_WRITE(address, value) order("write", (unsigned)((address) >> 16), (address) & 0xffff, value)
#include "Net_driver.c"

static Net_device nodes[NET_NODES];
static Net_path path;

static void run(uint32_t cycles)
{
    order("run", 0, cycles, 0);
}

static void send_frame(unsigned from, unsigned to, size_t length)
{
    uint8_t frame[NET_LONGEST_FRAME];
    Net_result result;

    for (size_t at = 0; at < length; at++)
        frame[at] = (uint8_t)(131 * at + length + 64 * from);
    do
        result = Net_send(&nodes[from], to, frame, length);
    while (result == NET_AGAIN);
    assert(result == NET_OK);
}

/* Checks the bytes, and gives the length. */
static size_t receive_frame(unsigned node, unsigned *source)
{
    uint8_t frame[NET_LONGEST_FRAME];
    size_t length;
    Net_result result;

    do
        result = Net_receive(&nodes[node], frame, sizeof frame, &length, source);
    while (result == NET_AGAIN);
    assert(result == NET_OK);
    for (size_t at = 0; at < length; at++)
        assert(frame[at] == (uint8_t)(131 * at + length + 64 * *source));
    return length;
}

static void frames_wait_for_a_slow_receiver_and_keep_their_order(void)
{
    size_t next[NET_NODES] = {1, 1, 1, 1};
    unsigned source;

    assert(Net_set_interrupts(&nodes[2], 1, 0) == NET_OK && !order("irq", 2, 0, 0));
    for (size_t length = 1; length <= NET_LONGEST_FRAME; length += 3)
        for (unsigned from = 0; from < 2; from++)
            send_frame(from, 2, length);
    for (; order("irq", 2, 0, 0); run(40)) {
        size_t length = receive_frame(2, &source);
        assert(length == next[source]);
        next[source] += 3;
    }
    assert(next[0] == NET_LONGEST_FRAME + 3 && next[1] == next[0]);
    assert(Net_read_counter(&nodes[2], NET_NODE_FRAMES_RECEIVED) == 48);
}

static void mistakes_lose_nothing(void)
{
    uint8_t bytes[NET_LONGEST_FRAME + 1] = {0};
    Net_device stranger;
    size_t length;
    unsigned source;

    assert(Net_open(&stranger, BASE(0) + NET_NODE_BUILD) == NET_NO_CORE);
    assert(Net_send(&nodes[0], 1, bytes, sizeof bytes) == NET_BAD_ARGUMENT);
    assert(Net_send(&nodes[0], NET_HOSTS, bytes, 1) == NET_BAD_ARGUMENT);
    assert(Net_receive(&nodes[3], bytes, 8, &length, NULL) == NET_AGAIN);
    send_frame(3, 3, 9);
    run(200);
    assert(Net_receive(&nodes[3], bytes, 8, &length, NULL) == NET_TOO_LONG && length == 9);
    assert(receive_frame(3, &source) == 9 && source == 3);
}

static void a_restart_drops_only_what_was_begun(void)
{
    unsigned source;

    send_frame(1, 1, 20);
    send_frame(1, 1, 21);
    run(200);
    Net_read(&nodes[1], NET_FRAMES_RECEIVE_DATA);
    Net_write(&nodes[1], NET_FRAMES_SEND, NET_PUT(NET_FRAMES_SEND_DESTINATION, 1) | 12);
    Net_write(&nodes[1], NET_FRAMES_SEND_DATA, 0);
    assert(Net_open(&nodes[1], BASE(1)) == NET_OK);
    send_frame(1, 1, 22);
    assert(receive_frame(1, &source) == 21 && receive_frame(1, &source) == 22);

    order("reset", 1, 0, 0);
    run(12);
    assert(Net_send(&nodes[1], 0, "x", 1) == NET_WAS_RESET);
    assert(Net_open(&nodes[1], BASE(1)) == NET_OK);
    run(4000);
    send_frame(1, 0, 5);
    assert(receive_frame(0, &source) == 5 && source == 1);
}

static void one_processor_runs_traffic_on_every_node(void)
{
    const uint32_t take = NET_TRAFFIC_CONTROL_TAKE_STREAM_MASK;
    uint64_t count;
    uint32_t value;

    for (unsigned node = 0; node < NET_NODES; node++) {
        assert(Net_find(&nodes[0], node, &path) == NET_OK && path.hops == (node == 3 ? 1 : node));
        /* Long enough to arrive at node 3 in interleaved pieces. */
        value = NET_PUT(NET_DESCRIPTOR_FRAME_LENGTH, 301) | NET_PUT(NET_DESCRIPTOR_FRAME_DESTINATION, 3);
        assert(Net_remote_write(&nodes[0], &path, NET_DESCRIPTOR_FRAME(0), value | NET_DESCRIPTOR_FRAME_IS_LAST_MASK) == NET_OK);
        assert(Net_remote_write(&nodes[0], &path, NET_TRAFFIC_CONTROL, take) == NET_OK);
    }
    for (unsigned node = 0; node < NET_NODES; node++)
        Net_write(&nodes[node], NET_TRAFFIC_CONTROL,
                  take | NET_TRAFFIC_CONTROL_RUN_MASK | NET_PUT(NET_TRAFFIC_CONTROL_PASSES, 5)
                      | NET_PUT(NET_TRAFFIC_CONTROL_MEASURE, NET_TRAFFIC_CONTROL_MEASURE_ONE_WAY));
    run(6000);
    assert(Net_remote_read_counter(&nodes[0], &path, NET_TRAFFIC_RECEIVED, &count) == NET_OK && count == 20);
    assert(Net_remote_read(&nodes[0], &path, NET_TRAFFIC_LATENCY_COUNT, &value) == NET_OK && value == 5);
    assert(order("lights", 3, 0, 0) == 1 && order("lights", 2, 0, 0) == 0);
    assert(Net_remote_read(&nodes[0], &path, NET_FRAMES_STATUS, &value) == NET_REFUSED);
    assert(Net_remote_write(&nodes[0], &path, NET_NODE_MAGIC, 0) == NET_REFUSED);
    assert(Net_remote_read(&nodes[0], &path, 2, &value) == NET_BAD_ARGUMENT);
}

static void a_late_reply_is_not_taken_for_the_next(void)
{
    uint32_t value = 0;
    errand stale = {&path, NET_NODE_MAGIC, 0, 1, &value};

    assert(Net_find(&nodes[0], 2, &path) == NET_OK);
    post(&nodes[0], &stale);
    assert(Net_remote_read(&nodes[0], &path, NET_NODE_DESIGN_HASH, &value) == NET_OK && value == NET_HASH_VALUE);
}

static void mail_goes_round_a_dead_cable(void)
{
    uint32_t value;
    unsigned port;

    assert(Net_find(&nodes[0], 1, &path) == NET_OK);
    port = path.ports[0];
    order("cut", 0, port, 0);
    run(12000);
    assert(Net_remote_read(&nodes[0], &path, NET_NODE_MAGIC, &value) == NET_LINK_DOWN);
    assert(Net_find(&nodes[0], 1, &path) == NET_OK && path.hops == 3);
    assert(Net_remote_write(&nodes[0], &path, NET_NODE_SCRATCH, 0xfeedf00d) == NET_OK);
    assert(Net_read(&nodes[1], NET_NODE_SCRATCH) == 0xfeedf00d);
    order("cut", 0, !port, 0);
    run(12000);
    assert(Net_find(&nodes[0], 1, &path) == NET_NOT_FOUND);
}

int main(void)
{
    assert(Net_open(&nodes[0], BASE(0)) == NET_NO_CORE);
    for (unsigned node = 0; node < NET_NODES; node++)
        while (Net_open(&nodes[node], BASE(node)) != NET_OK) {}
    run(4000);
    frames_wait_for_a_slow_receiver_and_keep_their_order();
    mistakes_lose_nothing();
    a_restart_drops_only_what_was_begun();
    one_processor_runs_traffic_on_every_node();
    a_late_reply_is_not_taken_for_the_next();
    mail_goes_round_a_dead_cable();
    return 0;
}
