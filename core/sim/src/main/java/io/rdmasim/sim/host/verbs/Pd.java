package io.rdmasim.sim.host.verbs;

import io.rdmasim.api.Access;
import io.rdmasim.api.Device;
import io.rdmasim.api.Errno;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.host.os.Cost;

/** A protection domain. */
final class Pd implements ProtectionDomain {
    private final VerbsContext context;

    Pd(VerbsContext context) {
        this.context = context;
    }

    VerbsContext context() {
        return context;
    }

    @Override
    public MemoryRegion regMr(long length, int access) {
        boolean remotelyWritable = (access & (Access.REMOTE_WRITE | Access.REMOTE_ATOMIC)) != 0;
        if (length < 0 || (remotelyWritable && (access & Access.LOCAL_WRITE) == 0)) {
            throw new RdmaException(Errno.EINVAL, "a region needs a length, and local write access for remote writes");
        }
        context.thread().charge(Cost.REG_MR);
        return context.adapter().newMr(this, context.allocate(length), length, access);
    }

    @Override
    public QueuePair createQp(QpInit init) {
        if (Math.min(init.maxSend(), init.maxRecv()) < 0
                || Math.max(init.maxSend(), init.maxRecv()) > Device.MAX_QUEUE_DEPTH) {
            throw new RdmaException(Errno.EINVAL, "a queue holds 0 to " + Device.MAX_QUEUE_DEPTH + " requests");
        }
        context.thread().charge(Cost.CREATE_QP);
        return context.adapter().newQp(this, init);
    }
}
