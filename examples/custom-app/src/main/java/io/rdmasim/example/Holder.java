package io.rdmasim.example;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;

/** Accepts every connection, and keeps it until the client lets go. */
public final class Holder implements App {
    static final int PORT = 7000;

    private final AppContext process;
    private final ProtectionDomain pd;
    private final CompletionQueue cq;

    public Holder(AppContext process) {
        this.process = process;
        pd = process.device().allocPd();
        // Nothing is ever posted here, so one entry does for all connections.
        cq = process.device().createCq(1);
    }

    @Override
    public void start() {
        process.createId(request -> accept(request.id())).listen(PORT, 0);
    }

    private void accept(CmId id) {
        QueuePair qp = id.createQp(pd, QpInit.of(QpType.RC, cq, QpCapacity.of(1, 1)));
        id.setHandler(event -> {
            if (event.type() != CmEvent.Type.ESTABLISHED) {
                qp.destroy();
                id.destroy();
            }
        });
        id.accept(new ConnParam());
    }
}
