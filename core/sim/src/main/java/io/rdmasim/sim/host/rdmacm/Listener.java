package io.rdmasim.sim.host.rdmacm;

import io.rdmasim.api.CmEvent;
import io.rdmasim.sim.host.cm.CmConnection;
import io.rdmasim.sim.host.cm.CmConsumer;
import io.rdmasim.sim.host.cm.CmListener;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.CmReq;
import io.rdmasim.sim.wire.IpCmHeader;
import org.jspecify.annotations.Nullable;

/** A listening id's backlog: the requests that its process has not read yet. */
final class Listener implements CmListener {
    private static final int MAX_BACKLOG = 1024;

    private final EventChannel channel;
    private final RdmaId owner;
    private final int backlog;
    private int unread;

    Listener(EventChannel channel, RdmaId owner, int backlog) {
        this.channel = channel;
        this.owner = owner;
        this.backlog = backlog <= 0 ? MAX_BACKLOG : Math.min(backlog, MAX_BACKLOG);
    }

    @Override
    public @Nullable CmConsumer requested(CmConnection connection, CmReq request) {
        if (unread == backlog) {
            channel.rdmaCm.adapter.recorder().count(Counter.CM_BACKLOG_DROPS);
            return null;
        }
        unread++;
        RdmaId id = channel.createId(owner.handler());
        CmConsumer consumer = id.adopt(connection);
        connection.promiseMra();
        channel.thread.post(() -> {
            unread--;
            if (owner.isDestroyed()) {
                id.destroy();
            } else {
                id.deliver(
                        CmEvent.Type.CONNECT_REQUEST,
                        0,
                        request.privateData().slice(IpCmHeader.BYTES, IpCmHeader.CONSUMER_BYTES));
            }
        });
        return consumer;
    }
}
