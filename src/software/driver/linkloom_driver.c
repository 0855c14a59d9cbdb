/* Define LINKLOOM_BUS_READ(address) and LINKLOOM_BUS_WRITE(address, value) to reach the core by other
 * means than 32-bit loads and stores. Otherwise its addresses must not be cached. */

#include "linkloom_driver.h"

#ifndef LINKLOOM_BUS_READ
#if defined(__PPC__) || defined(__powerpc__)
/* A PowerPC may let a load overtake a store. */
#define KEEP_ORDER() __asm__ __volatile__("eieio" ::: "memory")
#else
#define KEEP_ORDER() ((void)0)
#endif

static uint32_t load_word(uintptr_t address)
{
    uint32_t value = *(const volatile uint32_t *)address;
    KEEP_ORDER();
    return value;
}

static void store_word(uintptr_t address, uint32_t value)
{
    *(volatile uint32_t *)address = value;
    KEEP_ORDER();
}

#define LINKLOOM_BUS_READ load_word
#define LINKLOOM_BUS_WRITE store_word
#endif

uint32_t linkloom_read(const linkloom_device *device, uint32_t address)
{
    return LINKLOOM_BUS_READ(device->base + address);
}

void linkloom_write(const linkloom_device *device, uint32_t address, uint32_t value)
{
    LINKLOOM_BUS_WRITE(device->base + address, value);
}

uint64_t linkloom_read_counter(const linkloom_device *device, uint32_t address)
{
    uint32_t low = linkloom_read(device, address);
    return (uint64_t)linkloom_read(device, address + 4) << 32 | low;
}

#ifdef LINKLOOM_FRAMES_SEND
/* A node stays closed while it loads its routes after reset, which takes a few cycles for each node. */
static linkloom_result open_frames(const linkloom_device *device)
{
    unsigned tries;

    linkloom_close(device);
    for (tries = 0; tries <= LINKLOOM_NODES; tries++) {
        linkloom_write(device, LINKLOOM_FRAMES_CONTROL, LINKLOOM_FRAMES_CONTROL_OPEN_MASK);
        if (linkloom_read(device, LINKLOOM_FRAMES_STATUS) & LINKLOOM_FRAMES_STATUS_IS_OPEN_MASK)
            return LINKLOOM_OK;
    }
    return LINKLOOM_WAS_RESET;
}
#endif

linkloom_result linkloom_open(linkloom_device *device, uintptr_t base)
{
    uint32_t build;

    device->base = base;
    if (linkloom_read(device, LINKLOOM_NODE_MAGIC) != LINKLOOM_MAGIC_VALUE)
        return LINKLOOM_NO_CORE;
    build = linkloom_read(device, LINKLOOM_NODE_BUILD);
    if (LINKLOOM_GET(LINKLOOM_NODE_BUILD_VERSION, build) != LINKLOOM_MAP_VERSION
        || LINKLOOM_GET(LINKLOOM_NODE_BUILD_LINKS, build) != LINKLOOM_LINK_COUNT
        || linkloom_read(device, LINKLOOM_NODE_DESIGN_HASH) != LINKLOOM_HASH_VALUE)
        return LINKLOOM_OTHER_DESIGN;
#ifdef LINKLOOM_MAILBOX_PUT
    device->tag = 0;
#endif
#ifdef LINKLOOM_FRAMES_SEND
    if (!(build & LINKLOOM_NODE_BUILD_HAS_FRAMES_MASK))
        return LINKLOOM_OTHER_DESIGN;
    return open_frames(device);
#else
    return LINKLOOM_OK;
#endif
}

#ifdef LINKLOOM_FRAMES_SEND

void linkloom_close(const linkloom_device *device)
{
    linkloom_write(device, LINKLOOM_FRAMES_CONTROL, 0);
}

/* Reads the status, and says whether the core is open and has all of the `wanted` bits set. */
static linkloom_result look_for(const linkloom_device *device, uint32_t wanted, uint32_t *status)
{
    *status = linkloom_read(device, LINKLOOM_FRAMES_STATUS);
    if (!(*status & LINKLOOM_FRAMES_STATUS_IS_OPEN_MASK))
        return LINKLOOM_WAS_RESET;
    return (*status & wanted) == wanted ? LINKLOOM_OK : LINKLOOM_AGAIN;
}

linkloom_result linkloom_set_interrupts(const linkloom_device *device, int on_frame, int on_room)
{
    uint32_t status;
    linkloom_result result = look_for(device, 0, &status);

    if (result == LINKLOOM_OK)
        linkloom_write(device, LINKLOOM_FRAMES_CONTROL,
                       LINKLOOM_FRAMES_CONTROL_OPEN_MASK
                           | LINKLOOM_PUT(LINKLOOM_FRAMES_CONTROL_ON_FRAME, on_frame != 0)
                           | LINKLOOM_PUT(LINKLOOM_FRAMES_CONTROL_ON_ROOM, on_room != 0));
    return result;
}

linkloom_result linkloom_send(const linkloom_device *device, unsigned destination, const void *bytes,
                              size_t length)
{
    linkloom_result result;
    uint32_t status, word = 0;
    size_t at;

    if (length == 0 || length > LINKLOOM_LONGEST_FRAME || destination >= LINKLOOM_HOSTS)
        return LINKLOOM_BAD_ARGUMENT;
    result = look_for(device, LINKLOOM_FRAMES_STATUS_HAS_ROOM_MASK, &status);
    if (result != LINKLOOM_OK)
        return result;
    linkloom_write(device, LINKLOOM_FRAMES_SEND,
                   LINKLOOM_PUT(LINKLOOM_FRAMES_SEND_LENGTH, length)
                       | LINKLOOM_PUT(LINKLOOM_FRAMES_SEND_DESTINATION, destination));
    /* A core with shorter FIFOs than this driver's design would ignore the frame. */
    result = look_for(device, LINKLOOM_FRAMES_STATUS_WANTS_DATA_MASK, &status);
    if (result != LINKLOOM_OK)
        return result == LINKLOOM_AGAIN ? LINKLOOM_OTHER_DESIGN : result;
    for (at = 0; at < length; at++) {
        word |= (uint32_t)((const uint8_t *)bytes)[at] << 8 * (at % 4);
        if (at % 4 == 3 || at + 1 == length) {
            linkloom_write(device, LINKLOOM_FRAMES_SEND_DATA, word);
            word = 0;
        }
    }
    return look_for(device, 0, &status);
}

linkloom_result linkloom_receive(const linkloom_device *device, void *buffer, size_t capacity,
                                 size_t *length, unsigned *source)
{
    uint32_t status, word = 0;
    size_t at;
    linkloom_result result = look_for(device, LINKLOOM_FRAMES_STATUS_HAS_FRAME_MASK, &status);

    if (result != LINKLOOM_OK)
        return result;
    *length = LINKLOOM_GET(LINKLOOM_FRAMES_STATUS_RECEIVED_LENGTH, status);
    if (source)
        *source = LINKLOOM_GET(LINKLOOM_FRAMES_STATUS_SOURCE, status);
    if (*length > capacity)
        return LINKLOOM_TOO_LONG;
    for (at = 0; at < *length; at++) {
        word = at % 4 ? word >> 8 : linkloom_read(device, LINKLOOM_FRAMES_RECEIVE_DATA);
        ((uint8_t *)buffer)[at] = (uint8_t)word;
    }
    linkloom_write(device, LINKLOOM_FRAMES_RELEASE, 0);
    /* After a reset, what was read is no frame. */
    return look_for(device, 0, &status);
}

#endif

#ifdef LINKLOOM_MAILBOX_PUT

#define TRIES 6u
#define MOST_READS (LINKLOOM_LINK_COUNT > 2 ? LINKLOOM_LINK_COUNT : 2)
#define NOBODY 0xffffu

/* CRC-16/X-25. Over a letter and its own CRC, it ends at the residue. */
#define CRC_SEED 0xffffu
#define CRC_POLYNOMIAL 0x8408u
#define CRC_RESIDUE 0xf0b8u
#define TRAILER_BYTES (LINKLOOM_LETTER_TAG_BYTES + 2)

/* `reads` reads, `stride` bytes apart, into `values`. With none, one write of `values[0]`. */
typedef struct {
    const linkloom_path *path;
    uint32_t address, stride;
    size_t reads;
    uint32_t *values;
} errand;

static unsigned crc_step(unsigned crc, unsigned byte)
{
    int bit;

    crc ^= byte;
    for (bit = 0; bit < 8; bit++)
        crc = crc >> 1 ^ (crc & 1 ? CRC_POLYNOMIAL : 0);
    return crc;
}

static unsigned put_byte(const linkloom_device *device, unsigned crc, uint32_t byte)
{
    linkloom_write(device, LINKLOOM_MAILBOX_PUT, byte & 0xff);
    return crc_step(crc, byte & 0xff);
}

static unsigned put_access(const linkloom_device *device, unsigned crc, unsigned kind, uint32_t address)
{
    return put_byte(device, put_byte(device, crc, kind | address / 4 >> 8), address / 4);
}

static unsigned tag_byte(const linkloom_device *device, size_t index)
{
    return device->tag >> LINKLOOM_LETTER_TAG_BITS_A_BYTE * index
           & ((1u << LINKLOOM_LETTER_TAG_BITS_A_BYTE) - 1);
}

static void post(const linkloom_device *device, const errand *job)
{
    unsigned crc = CRC_SEED;
    size_t at;

    linkloom_write(device, LINKLOOM_MAILBOX_PUT, LINKLOOM_LETTER_OPEN);
    for (at = 0; at < job->path->hops; at++)
        crc = put_byte(device, crc, job->path->ports[at]);
    for (at = 0; at < job->reads; at++)
        crc = put_access(device, crc, LINKLOOM_LETTER_READ, job->address + job->stride * (uint32_t)at);
    if (job->reads == 0) {
        crc = put_access(device, crc, LINKLOOM_LETTER_WRITE, job->address);
        for (at = 0; at < 4; at++)
            crc = put_byte(device, crc, job->values[0] >> 8 * at);
    }
    for (at = 0; at < LINKLOOM_LETTER_TAG_BYTES; at++)
        crc = put_byte(device, crc, tag_byte(device, at));
    put_byte(device, 0, ~crc);
    put_byte(device, 0, ~crc >> 8);
    linkloom_write(device, LINKLOOM_MAILBOX_PUT, LINKLOOM_LETTER_CLOSE);
}

/* Reads the mailbox up to `polls` times, until the reply with the device's tag has come. */
static linkloom_result collect(const linkloom_device *device, const errand *job, uint32_t polls)
{
    uint8_t head[1 + 4 * MOST_READS], trailer[TRAILER_BYTES];
    unsigned crc = CRC_SEED;
    size_t length = 0, at;

    while (polls--) {
        uint32_t got = linkloom_read(device, LINKLOOM_MAILBOX_GET);
        unsigned symbol = LINKLOOM_GET(LINKLOOM_MAILBOX_GET_GOT_SYMBOL, got);
        int is_ours;

        if (!(got & LINKLOOM_MAILBOX_GET_HAS_SYMBOL_MASK))
            continue;
        if (!(symbol & LINKLOOM_LETTER_CLOSE)) {
            if (length < sizeof head)
                head[length] = (uint8_t)symbol;
            trailer[length++ % TRAILER_BYTES] = (uint8_t)symbol;
            crc = crc_step(crc, symbol);
            continue;
        }
        is_ours = crc == CRC_RESIDUE && length > TRAILER_BYTES;
        for (at = 0; is_ours && at < LINKLOOM_LETTER_TAG_BYTES; at++)
            is_ours = trailer[(length + at) % TRAILER_BYTES] == tag_byte(device, at);
        if (is_ours && head[0] == LINKLOOM_LETTER_RETURNED)
            return LINKLOOM_LINK_DOWN;
        if (is_ours && head[0] == LINKLOOM_LETTER_ANSWERED) {
            if (length != 1 + (job->reads ? 4 * job->reads : 1) + TRAILER_BYTES)
                return LINKLOOM_REFUSED;
            for (at = 0; at < 4 * job->reads; at++)
                job->values[at / 4] = (at % 4 ? job->values[at / 4] : 0) | (uint32_t)head[1 + at] << 8 * (at % 4);
            return LINKLOOM_OK;
        }
        crc = CRC_SEED;
        length = 0;
    }
    return LINKLOOM_NO_REPLY;
}

/* Waits for the last letter to leave, and throws away any reply that came too late. */
static int clear_mailbox(const linkloom_device *device, uint32_t polls)
{
    const uint32_t in_use = LINKLOOM_MAILBOX_GET_HAS_SYMBOL_MASK | LINKLOOM_MAILBOX_GET_IS_SENDING_MASK;

    while (polls--)
        if (!(linkloom_read(device, LINKLOOM_MAILBOX_GET) & in_use))
            return 1;
    return 0;
}

static linkloom_result run_errand(linkloom_device *device, const errand *job)
{
    linkloom_result result = LINKLOOM_NO_REPLY;
    uint32_t hops = (uint32_t)job->path->hops, polls, tried, at;

    if (job->path->hops >= LINKLOOM_NODES || job->address % 4 || job->address > 0xffff)
        return LINKLOOM_BAD_ARGUMENT;
    for (at = 0; at < hops; at++)
        if (job->path->ports[at] >= LINKLOOM_LINK_COUNT)
            return LINKLOOM_BAD_ARGUMENT;
    /* Time is told in reads of the mailbox, each of which takes over 8 cycles of the core's clock. A
     * letter may wait for a link, a counter may wait for its sweep, and each byte takes up to 32 cycles
     * at each hop, both ways. */
    polls = 2 * LINKLOOM_LETTER_PATIENCE_CYCLES / 8
            + (hops + 1) * (512 + 8 * (hops + 4 * (uint32_t)job->reads + 16));
    device->tag++;
    for (tried = 0; tried < TRIES && result == LINKLOOM_NO_REPLY; tried++) {
        /* Letters that meet in a node are lost, so two processors must not try again in step. */
        uint32_t stagger = tried * 64 * (linkloom_read(device, LINKLOOM_NODE_PLACE) % 31);

        if (clear_mailbox(device, polls)) {
            post(device, job);
            result = collect(device, job, polls + stagger);
        }
    }
    return result;
}

static linkloom_result access_remote(linkloom_device *device, const linkloom_path *path,
                                     uint32_t address, uint32_t stride, size_t reads, uint32_t *values)
{
    errand job;

    job.path = path;
    job.address = address;
    job.stride = stride;
    job.reads = reads;
    job.values = values;
    return run_errand(device, &job);
}

linkloom_result linkloom_remote_read(linkloom_device *device, const linkloom_path *path,
                                     uint32_t address, uint32_t *value)
{
    return access_remote(device, path, address, 0, 1, value);
}

linkloom_result linkloom_remote_write(linkloom_device *device, const linkloom_path *path,
                                      uint32_t address, uint32_t value)
{
    return access_remote(device, path, address, 0, 0, &value);
}

/* One letter reads both halves, so that no other can come between them. */
linkloom_result linkloom_remote_read_counter(linkloom_device *device, const linkloom_path *path,
                                             uint32_t address, uint64_t *count)
{
    uint32_t halves[2];
    linkloom_result result =
        address % 8 ? LINKLOOM_BAD_ARGUMENT : access_remote(device, path, address, 4, 2, halves);

    if (result == LINKLOOM_OK)
        *count = (uint64_t)halves[1] << 32 | halves[0];
    return result;
}

static void trace_path(const linkloom_device *device, unsigned node, linkloom_path *path)
{
    unsigned step;
    size_t at;

    path->hops = 0;
    for (step = node; device->parent[step] != step; step = device->parent[step])
        path->hops++;
    for (step = node, at = path->hops; at > 0; step = device->parent[step])
        path->ports[--at] = device->parent_port[step];
}

/* Breadth first. A node that does not answer is passed over, in case there is a way round it. */
linkloom_result linkloom_find(linkloom_device *device, unsigned node, linkloom_path *path)
{
    uint32_t statuses[LINKLOOM_LINK_COUNT], place = linkloom_read(device, LINKLOOM_NODE_PLACE);
    unsigned here = LINKLOOM_GET(LINKLOOM_NODE_PLACE_NUMBER, place), count = 1, next, port;
    linkloom_result result;

    if (node >= LINKLOOM_NODES || here >= LINKLOOM_NODES)
        return LINKLOOM_BAD_ARGUMENT;
    for (next = 0; next < LINKLOOM_NODES; next++)
        device->parent[next] = NOBODY;
    device->parent[here] = device->found[0] = (uint16_t)here;
    for (next = 0; next < count && device->parent[node] == NOBODY; next++) {
        trace_path(device, device->found[next], path);
        if (access_remote(device, path, LINKLOOM_LINK_STATUS(0), LINKLOOM_LINK_STATUS(1) - LINKLOOM_LINK_STATUS(0),
                          LINKLOOM_LINK_COUNT, statuses) != LINKLOOM_OK)
            continue;
        for (port = 0; port < LINKLOOM_LINK_COUNT; port++) {
            unsigned peer = LINKLOOM_GET(LINKLOOM_LINK_STATUS_PEER_NODE, statuses[port]);

            if (statuses[port] & LINKLOOM_LINK_STATUS_HAS_PEER_MASK && peer < LINKLOOM_NODES
                && device->parent[peer] == NOBODY) {
                device->parent[peer] = device->found[next];
                device->parent_port[peer] = (uint8_t)port;
                device->found[count++] = (uint16_t)peer;
            }
        }
    }
    if (device->parent[node] == NOBODY)
        return LINKLOOM_NOT_FOUND;
    /* A neighbour's word may be out of date, so the node itself has the last one. */
    trace_path(device, node, path);
    result = linkloom_remote_read(device, path, LINKLOOM_NODE_PLACE, &place);
    if (result == LINKLOOM_OK && place != (LINKLOOM_NODE_PLACE_HAS_NUMBER_MASK | node))
        return LINKLOOM_NOT_FOUND;
    return result;
}

#endif
