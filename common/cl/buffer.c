#include <stdio.h>
#include <stdlib.h>

#include "common/base/array.h"
#include "common/base/log.h"
#include "common/cl/internal.h"

struct DeviceTicket {
    DeviceBuffer *staging;
    char *memory; /* where the staging buffer is mapped, for the ticket's whole life */
    Marker read;  /* the latest, until it is waited for */
};

static void release(DeviceBuffer *buffer)
{
    buffer->device->cl.ReleaseMemObject(buffer->handle);
    free(buffer);
}

static void release_spares(Device *device)
{
    while (device->spares) {
        DeviceBuffer *spare = device->spares;
        device->spares = spare->next;
        release(spare);
    }
}

/* A driver may hold up every queue while it makes or frees a buffer, and a fork's runs mostly need the same ones. */
static cl_mem reuse_or_create(Device *device, size_t size, cl_mem_flags flags, cl_int *code)
{
    for (DeviceBuffer **link = &device->spares; *link; link = &(*link)->next) {
        DeviceBuffer *spare = *link;
        if (spare->size == size && spare->flags == flags) {
            cl_mem handle = spare->handle;
            *link = spare->next;
            free(spare);
            return handle;
        }
    }
    release_spares(device);
    return device->cl.CreateBuffer(device->context, flags, size_max(size, 1), NULL, code);
}

static DeviceBuffer *buffer_new(Device *device, const char *name, size_t count, size_t item_size, cl_mem_flags flags,
                                Status *status)
{
    const size_t size = item_size && count > SIZE_MAX / 2 / item_size ? SIZE_MAX / 2 : count * item_size;
    if (!device_has_room(&device->info, device->buffer_bytes + size, size, status)) {
        status_prefix(status, "the buffer %s", name);
        return NULL;
    }
    DeviceBuffer *buffer = array_new(1, sizeof *buffer, "buffer", status);
    if (!buffer)
        return NULL;
    cl_int code = CL_SUCCESS;
    buffer->handle = reuse_or_create(device, size, flags, &code);
    if (!opencl_ok(code, "clCreateBuffer", name, status)) {
        free(buffer);
        return NULL;
    }
    snprintf(buffer->name, sizeof buffer->name, "%s", name);
    buffer->device = device;
    buffer->flags = flags;
    buffer->size = size;
    buffer->item_size = item_size;
    buffer->serial = ++device->buffers_made;
    buffer->written = size == 0;
    buffer->next = device->buffers;
    device->buffers = buffer;
    device->buffer_bytes += size;
    profile_buffer(device->profile, buffer->name, size, true);
    return buffer;
}

DeviceBuffer *device_buffer_new(Device *device, const char *name, size_t count, size_t item_size, Status *status)
{
    return buffer_new(device, name, count, item_size, CL_MEM_READ_WRITE, status);
}

void device_buffer_free(DeviceBuffer *buffer)
{
    if (!buffer)
        return;
    Device *device = buffer->device;
    DeviceBuffer **link = &device->buffers;
    while (*link != buffer)
        link = &(*link)->next;
    *link = buffer->next;
    device->buffer_bytes -= buffer->size;
    profile_buffer(device->profile, buffer->name, buffer->size, false);
    if (device->parent) {
        buffer->next = device->spares;
        device->spares = buffer;
    } else {
        release(buffer);
    }
}

void buffers_free_all(Device *device)
{
    for (DeviceBuffer *buffer = device->buffers, *next = NULL; buffer; buffer = next) {
        next = buffer->next;
        if (device->options.debug_checks)
            log_warning("the %s %s (%zu bytes) was never freed", buffer->ticket ? "ticket" : "buffer", buffer->name,
                        buffer->size);
        if (buffer->ticket)
            device_ticket_free(buffer->ticket);
        else
            device_buffer_free(buffer);
    }
    release_spares(device);
}

size_t device_buffer_size(const DeviceBuffer *buffer)
{
    return buffer->size;
}

void buffer_note_read(DeviceBuffer *buffer, const char *reader)
{
    if (buffer->written || !buffer->device->options.debug_checks)
        return;
    log_warning("%s reads the buffer %s, which nothing has written", reader, buffer->name);
    buffer->written = true; /* once is enough */
}

static bool holds(const DeviceBuffer *buffer, size_t offset, size_t size, Status *status)
{
    return (offset <= buffer->size && size <= buffer->size - offset) ||
           fail(status, "%zu bytes at %zu lie outside the buffer %s, which has %zu", size, offset, buffer->name,
                buffer->size);
}

static void count_transfer(ProfileRow *row, size_t size)
{
    if (row) {
        row->calls++;
        row->bytes += size;
    }
}

/* A blocking transfer spins on some drivers until its turn comes, so we first sleep through what is queued. */
bool device_write(DeviceBuffer *buffer, size_t offset, size_t size, const void *from, Status *status)
{
    Device *device = buffer->device;
    if (!holds(buffer, offset, size, status) || !device_finish(device, status))
        return false;
    buffer->written = true;
    count_transfer(device->uploads, size);
    return size == 0 || OPENCL_CALL(&device->cl, EnqueueWriteBuffer, buffer->name, status, device->queue,
                                    buffer->handle, CL_TRUE, offset, size, from, 0, NULL, NULL);
}

bool buffer_peek(DeviceBuffer *buffer, size_t offset, size_t size, void *to, Status *status)
{
    Device *device = buffer->device;
    if (!holds(buffer, offset, size, status) || !device_finish(device, status))
        return false;
    return size == 0 || OPENCL_CALL(&device->cl, EnqueueReadBuffer, buffer->name, status, device->queue, buffer->handle,
                                    CL_TRUE, offset, size, to, 0, NULL, NULL);
}

bool device_read(DeviceBuffer *buffer, size_t offset, size_t size, void *to, Status *status)
{
    buffer_note_read(buffer, "the host");
    count_transfer(buffer->device->downloads, size);
    return buffer_peek(buffer, offset, size, to, status);
}

bool device_fill(DeviceBuffer *buffer, size_t offset, size_t size, uint32_t word, Status *status)
{
    Device *device = buffer->device;
    if (!holds(buffer, offset, size, status))
        return false;
    buffer->written = true;
    pace_before_command(device);
    return size == 0 || OPENCL_CALL(&device->cl, EnqueueFillBuffer, buffer->name, status, device->queue, buffer->handle,
                                    &word, sizeof word, offset, size, 0, NULL, NULL);
}

/* ---- Tickets ---- */

static bool map_staging(DeviceTicket *ticket, Status *status)
{
    const DeviceBuffer *staging = ticket->staging;
    Device *device = staging->device;
    if (!device_finish(device, status))
        return false;
    cl_int code = CL_SUCCESS;
    ticket->memory = device->cl.EnqueueMapBuffer(device->queue, staging->handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                                 size_max(staging->size, 1), 0, NULL, NULL, &code);
    return opencl_ok(code, "clEnqueueMapBuffer", staging->name, status);
}

DeviceTicket *device_ticket_new(Device *device, const char *name, size_t size, Status *status)
{
    DeviceTicket *ticket = array_new(1, sizeof *ticket, "ticket", status);
    if (!ticket)
        return NULL;
    ticket->staging = buffer_new(device, name, size, 1, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, status);
    if (!ticket->staging || !map_staging(ticket, status)) {
        device_buffer_free(ticket->staging);
        free(ticket);
        return NULL;
    }
    ticket->staging->ticket = ticket;
    return ticket;
}

void device_ticket_free(DeviceTicket *ticket)
{
    if (!ticket)
        return;
    Device *device = ticket->staging->device;
    Status ignored = {0};
    if (ticket->read.event) {
        pace_wait(device, ticket->read, &ignored); /* the read must not land in freed memory */
        device->cl.ReleaseEvent(ticket->read.event);
    }
    if (!device->has_hung)
        device->cl.EnqueueUnmapMemObject(device->queue, ticket->staging->handle, ticket->memory, 0, NULL, NULL);
    device_buffer_free(ticket->staging);
    free(ticket);
}

bool device_read_later(DeviceTicket *ticket, size_t to_offset, DeviceBuffer *buffer, size_t offset, size_t size,
                       Status *status)
{
    Device *device = buffer->device;
    if (!holds(buffer, offset, size, status) || !holds(ticket->staging, to_offset, size, status))
        return false;
    if (size == 0)
        return true;
    buffer_note_read(buffer, "the host");
    count_transfer(device->downloads, size);
    pace_before_command(device);
    cl_event event = NULL;
    if (!OPENCL_CALL(&device->cl, EnqueueReadBuffer, buffer->name, status, device->queue, buffer->handle, CL_FALSE,
                     offset, size, ticket->memory + to_offset, 0, NULL, &event))
        return false;
    if (ticket->read.event)
        device->cl.ReleaseEvent(ticket->read.event);
    ticket->read = (Marker){event, device->pacing.work};
    return OPENCL_CALL(&device->cl, Flush, buffer->name, status, device->queue);
}

void *device_ticket_memory(DeviceTicket *ticket)
{
    return ticket->memory;
}

bool device_write_later(DeviceTicket *ticket, DeviceBuffer *buffer, size_t size, Status *status)
{
    Device *device = buffer->device;
    if (!holds(buffer, 0, size, status) || !holds(ticket->staging, 0, size, status))
        return false;
    buffer->written = true;
    count_transfer(device->uploads, size);
    pace_before_command(device);
    return size == 0 || OPENCL_CALL(&device->cl, EnqueueWriteBuffer, buffer->name, status, device->queue,
                                    buffer->handle, CL_FALSE, 0, size, ticket->memory, 0, NULL, NULL);
}

const void *device_ticket_wait(DeviceTicket *ticket, Status *status)
{
    Device *device = ticket->staging->device;
    if (ticket->read.event) {
        if (!pace_wait(device, ticket->read, status))
            return NULL;
        device->cl.ReleaseEvent(ticket->read.event);
        ticket->read.event = NULL;
    }
    return ticket->memory;
}
