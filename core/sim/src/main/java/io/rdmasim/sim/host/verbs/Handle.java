package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.Errno;
import io.rdmasim.api.RdmaException;
import org.jspecify.annotations.Nullable;

/**
 * A verbs object that a process holds. It counts against a device limit, and the objects that it uses cannot be
 * destroyed before it.
 */
abstract class Handle {
    final VerbsContext context;

    private final Resource kind;
    private final @Nullable Handle parent;
    private int users;
    private boolean destroyed;

    Handle(VerbsContext context, Resource kind) {
        this(context, kind, null);
    }

    /** Creates an object that keeps {@code parent} in use until it is destroyed. */
    Handle(VerbsContext context, Resource kind, @Nullable Handle parent) {
        this.context = context;
        this.kind = kind;
        this.parent = parent;
        if (parent != null) {
            parent.requireAlive();
        }
        context.acquire(kind);
        if (parent != null) {
            parent.pin();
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
        if (parent != null) {
            parent.unpin();
        }
        context.release(kind);
    }

    private void requireUndestroyed() {
        if (destroyed) {
            throw new RdmaException(Errno.EINVAL, "the " + kind + " was destroyed");
        }
    }
}
