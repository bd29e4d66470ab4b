package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;

/**
 * A verbs object that a process holds. It counts against a device limit, and the objects that it uses cannot be
 * destroyed before it.
 */
abstract class Handle {
    final VerbsContext context;

    private final Resource kind;
    private final Handle[] used;
    private int users;
    private boolean destroyed;

    Handle(VerbsContext context, Resource kind, Handle... used) {
        this.context = context;
        this.kind = kind;
        this.used = used;
        for (Handle other : used) {
            other.requireAlive();
        }
        context.acquire(kind);
        for (Handle other : used) {
            other.pin();
        }
    }

    public final boolean isDestroyed() {
        return destroyed;
    }

    final void pin() {
        users++;
    }

    final void unpin() {
        users--;
    }

    final void requireAlive() {
        requireUndestroyed();
        context.requireOpen();
    }

    /** Destroys the object. This works even after the device has been removed, so that a process can clean up. */
    final void free() {
        requireUndestroyed();
        if (users > 0 && !context.isClosed()) {
            throw new RdmaException(Errno.EBUSY, "the " + kind + " is still in use");
        }
        destroyed = true;
        for (Handle other : used) {
            other.unpin();
        }
        context.release(kind);
    }

    private void requireUndestroyed() {
        if (destroyed) {
            throw new RdmaException(Errno.EINVAL, "the " + kind + " was destroyed");
        }
    }
}
