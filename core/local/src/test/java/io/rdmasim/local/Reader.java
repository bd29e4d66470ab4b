package io.rdmasim.local;

import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.Access;
import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** READs 4 KiB two thousand times from the host {@code server}, with at most {@code depth} outstanding. */
public final class Reader implements App {
    public record Settings(String server, int depth) {}

    private static final int READS = 2000;
    private static final int SIZE = 4096;

    private final AppContext process;
    private final Settings settings;
    private final ProtectionDomain pd;
    private final MemoryRegion buffer;
    private @Nullable QueuePair qp;

    public Reader(AppContext process, Settings settings) {
        this.process = process;
        this.settings = settings;
        pd = process.device().allocPd();
        buffer = pd.regMr(SIZE, Access.LOCAL_WRITE | Access.REMOTE_READ);
    }

    @Override
    public void start() {
        CmId id = process.createId(this::handle);
        if (process.hostName().equals(settings.server)) {
            id.listen(7000, 1);
        } else {
            id.resolveAddr(settings.server, 7000, SECOND);
        }
    }

    private void handle(CmEvent event) {
        CmId id = event.id();
        ConnParam depth = new ConnParam().initiatorDepth(settings.depth).responderResources(settings.depth);
        switch (event.type()) {
            case ADDR_RESOLVED -> id.resolveRoute(SECOND);
            case ROUTE_RESOLVED -> {
                qp = createQp(id);
                id.connect(depth);
            }
            case CONNECT_REQUEST -> {
                QueuePair unused = createQp(id);
                id.accept(depth.privateData(ByteBuffer.allocate(12)
                        .putLong(buffer.address())
                        .putInt(buffer.rkey())
                        .array()));
            }
            case ESTABLISHED -> {
                for (int i = 0; qp != null && i < READS; i++) {
                    ByteBuffer remote = ByteBuffer.wrap(event.param().privateData());
                    qp.postSend(SendRequest.read(i, remote.getLong(), remote.getInt(), buffer.sge(0, SIZE)));
                }
            }
            default -> throw new IllegalStateException(event.toString());
        }
    }

    private QueuePair createQp(CmId id) {
        CompletionQueue cq = process.device().createCq(READS);
        return id.createQp(pd, QpInit.of(QpType.RC, cq, QpCapacity.of(READS, 1)));
    }
}
