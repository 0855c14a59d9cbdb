/* A driver for the core's registers, frames and mail. It needs no operating system, heap or timer.
 *
 * Calls on one device must not overlap, except that sending, receiving, mail and counters are four
 * separate things: an interrupt handler may receive while the program that it interrupted sends.
 */
#ifndef LINKLOOM_DRIVER_H
#define LINKLOOM_DRIVER_H

#include <stddef.h>
#include <stdint.h>

#include "linkloom_registers.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    LINKLOOM_OK = 0,
    /* Nothing was done: there is no room yet, or no frame. */
    LINKLOOM_AGAIN,
    /* A length, node, port or address is out of range. */
    LINKLOOM_BAD_ARGUMENT,
    /* There is no core at that address, or it is still in reset. */
    LINKLOOM_NO_CORE,
    /* The core was generated from another design than this driver. */
    LINKLOOM_OTHER_DESIGN,
    /* The core was reset or renumbered, and frames may be lost. Open it again. */
    LINKLOOM_WAS_RESET,
    /* The frame is longer than the buffer, and is still waiting. */
    LINKLOOM_TOO_LONG,
    /* The far node has no such register, or refused the access. */
    LINKLOOM_REFUSED,
    /* A link on the path is down. */
    LINKLOOM_LINK_DOWN,
    /* No reply came, after several tries. A write may or may not have been made. */
    LINKLOOM_NO_REPLY,
    /* No node that can be reached has that number. */
    LINKLOOM_NOT_FOUND
} linkloom_result;

/* With many nodes this is large, so keep it off a small stack. */
typedef struct {
    uintptr_t base;
#ifdef LINKLOOM_MAILBOX_PUT
    uint32_t tag;
    /* For the search: each node's parent and the port there, and the nodes in the order found. */
    uint16_t parent[LINKLOOM_NODES];
    uint8_t parent_port[LINKLOOM_NODES];
    uint16_t found[LINKLOOM_NODES];
#endif
} linkloom_device;

/* Checks that `base` is this design's core, and opens it for frames with interrupts off. A frame that
 * an earlier program left half written or half read is dropped; whole ones still wait. */
linkloom_result linkloom_open(linkloom_device *device, uintptr_t base);

/* An address that the design lacks is a bus error. */
uint32_t linkloom_read(const linkloom_device *device, uint32_t address);
void linkloom_write(const linkloom_device *device, uint32_t address, uint32_t value);

/* Both halves are from the same instant. */
uint64_t linkloom_read_counter(const linkloom_device *device, uint32_t address);

#ifdef LINKLOOM_FRAMES_SEND

/* Sends from 1 to LINKLOOM_LONGEST_FRAME bytes to a node's processor. On an Aurora link the
 * destination is 0. It does not wait: while the frame before has yet to leave, it says AGAIN. */
linkloom_result linkloom_send(const linkloom_device *device, unsigned destination, const void *bytes,
                              size_t length);

/* Takes the oldest frame, or says AGAIN. `length` is set with TOO_LONG too. `source` may be NULL. */
linkloom_result linkloom_receive(const linkloom_device *device, void *buffer, size_t capacity,
                                 size_t *length, unsigned *source);

/* `irq` is then high while a frame waits, if `on_frame`, and while one can be sent, if `on_room`.
 * A handler receives until AGAIN; there is nothing to acknowledge. */
linkloom_result linkloom_set_interrupts(const linkloom_device *device, int on_frame, int on_room);

/* Stops frames. On an Aurora link, this gives the stream back to the user's logic. */
void linkloom_close(const linkloom_device *device);

#endif

#ifdef LINKLOOM_MAILBOX_PUT

/* The port to leave each node by, from this one on. Mail follows it whatever the routes say. */
typedef struct {
    size_t hops;
    uint8_t ports[LINKLOOM_NODES];
} linkloom_path;

/* Finds a shortest path over the cables that are up, by asking each node who its neighbours are. */
linkloom_result linkloom_find(linkloom_device *device, unsigned node, linkloom_path *path);

/* These wait for the reply, and ask again if none comes. So a write can be made twice, which no
 * register that mail can reach minds. */
linkloom_result linkloom_remote_read(linkloom_device *device, const linkloom_path *path,
                                     uint32_t address, uint32_t *value);
linkloom_result linkloom_remote_write(linkloom_device *device, const linkloom_path *path,
                                      uint32_t address, uint32_t value);
linkloom_result linkloom_remote_read_counter(linkloom_device *device, const linkloom_path *path,
                                             uint32_t address, uint64_t *count);

#endif

#ifdef __cplusplus
}
#endif

#endif
