package io.rdmasim.sim.linux.ucma;

import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmEventHandler;
import io.rdmasim.sim.host.rdmacm.UserId;
import java.util.LinkedHashSet;
import java.util.Set;

/** An id as the device knows it: its handle, the file that it belongs to, and the program's name for it. */
final class Context implements CmEventHandler {
    final int handle;
    final UserId id;
    final ConnectionTracker tracker;
    final Set<MulticastCommands.Membership> memberships = new LinkedHashSet<>();
    UcmaFile file;

    /** The value that the program wants to see in the id's events. A passive id has none until it is accepted. */
    long uid;

    /** The library waits for the program to acknowledge this many events before it frees the id. */
    int eventsReported;

    /** The interface index that the program has given with a link-local address. */
    int scope;

    Context(int handle, UserId id, UcmaFile file) {
        this.handle = handle;
        this.id = id;
        this.file = file;
        tracker = new ConnectionTracker(id, file.app().programConnections());
    }

    boolean isForDatagrams() {
        return !id.common().isForConnection();
    }

    /** Takes an event as the program reads it. A request counts as the listener's event, and carries the new id's handle. */
    @Override
    public void onEvent(CmEvent event) {
        eventsReported++;
        int subject = handle;
        if (event.type() == CmEvent.Type.CONNECT_REQUEST) {
            Context request = file.add(UserId.ofRequest(event));
            request.scope = scope;
            subject = request.handle;
        } else {
            tracker.eventRead(event.type());
        }
        file.report(EventEncoding.encode(uid, subject, event, isForDatagrams()));
    }
}
