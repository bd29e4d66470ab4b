package io.rdmasim.sim.ulp.nvmeof;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Access;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.Device;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.WantedConnection;
import io.rdmasim.api.WcStatus;
import io.rdmasim.api.WorkCompletion;
import io.rdmasim.sim.host.rdmacm.RdmaId;
import io.rdmasim.sim.host.verbs.Mr;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Payload;
import java.util.ArrayDeque;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The target's end of one queue: it fetches each command's data, has it carried out, and answers. */
final class TargetQueue {
    private static final int DEEPEST = 1024;
    /** Address space for one command's response and data. */
    private static final long SLOT_BYTES = 1 << 25;

    private record Resources(PollGroup group, QueuePair qp, Capsules capsules, Mr memory) {}

    private final AppContext process;
    private final Subsystems subsystems;
    private final CmId id;
    private final QueueTerms terms;
    private final long ioTime;
    /** The action to run when each signalled send completes, in the order of posting. */
    private final ArrayDeque<Runnable> afterSends = new ArrayDeque<>();
    /** The command buffers to give back if the queue closes. Those whose commands wait for storage go back later. */
    private final Set<Long> held = new TreeSet<>();

    private @Nullable Resources resources;
    private boolean closed;

    TargetQueue(AppContext process, Subsystems subsystems, CmEvent request, long ioTime) {
        this.process = process;
        this.subsystems = subsystems;
        this.ioTime = ioTime;
        id = request.id();
        terms = QueueTerms.decode(request.privateData());
    }

    int number() {
        return terms.queue();
    }

    /** Returns the recorder of the adapter that the queue is on. */
    Recorder recorder() {
        return ((RdmaId) id).recorder();
    }

    void accept(Function<Device, PollGroup> groups) {
        try {
            if (terms.depth() < 1 || terms.depth() > DEEPEST) {
                id.reject(QueueTerms.refusal());
                close();
                return;
            }
            PollGroup group = groups.apply(id.device());
            QueuePair qp = group.add(this, id, terms.depth());
            Capsules shared = group.sharedCapsules();
            resources = new Resources(
                    group, qp, shared != null ? shared : new Capsules(group.pd, 2 * terms.depth(), qp::postRecv), (Mr)
                            group.pd.regMr(terms.depth() * SLOT_BYTES, Access.LOCAL_WRITE));
            id.accept(new ConnParam().responderResources(0).privateData(terms.reply()));
        } catch (RdmaException refused) {
            process.print((resources == null ? "rdma_create_qp_ex: " : "rdma_accept: ")
                    + refused.errno().description());
            process.report().callFailed(refused);
            process.report().error(WantedConnection.Ending.CALL_FAILED, id);
            close();
        }
    }

    void completed(WorkCompletion completion) {
        boolean received = Capsules.isReceive(completion.wrId());
        if (received) {
            held.add(completion.wrId());
        }
        if (completion.status() != WcStatus.SUCCESS) {
            close();
        } else {
            orClose(received ? () -> begin(completion.wrId()) : afterSends.remove());
        }
    }

    void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (resources != null) {
            try {
                id.disconnect();
            } catch (RdmaException removed) {
                // The adapter was removed, and the peer was notified then.
            }
            resources.group.remove(resources.qp);
            resources.qp.destroy();
            resources.memory.deregister();
            held.forEach(resources.group::giveBack);
            if (resources.group.sharedCapsules() == null) {
                resources.capsules.close();
            }
        }
        id.destroy();
        subsystems.closed(this);
    }

    private void begin(long capsule) {
        Resources own = requireNonNull(resources);
        Command command = own.capsules.read(capsule);
        Sge remote = command.data();
        Sge local = dataOf(command, remote.length());
        if (command.bringsData()) {
            send(
                    SendRequest.read(0, remote.address(), remote.lkey(), local),
                    () -> execute(capsule, command, own.memory.load(local.address(), local.length())));
        } else {
            execute(capsule, command, Payload.EMPTY);
        }
    }

    private void execute(long capsule, Command command, Payload data) {
        Subsystems.Outcome outcome = subsystems.execute(this, command, data);
        if (number() == 0 || command.opcode() == Command.FABRICS) {
            answer(capsule, command, outcome);
            return;
        }
        held.remove(capsule);
        process.newTimer(() -> {
                    if (closed) {
                        requireNonNull(resources).group.giveBack(capsule);
                    } else {
                        held.add(capsule);
                        orClose(() -> answer(capsule, command, outcome));
                    }
                })
                .arm(ioTime);
    }

    private void answer(long capsule, Command command, Subsystems.Outcome outcome) {
        Resources own = requireNonNull(resources);
        if (outcome.data().length() > 0) {
            Sge local = dataOf(command, outcome.data().length());
            own.memory.store(local.address(), outcome.data());
            own.qp.postSend(SendRequest.write(
                            0, command.data().address(), command.data().lkey(), local)
                    .unsignalled());
        }
        own.memory.write(
                slotOf(command), new Response(outcome.result(), number(), command.id(), outcome.status()).encode());
        send(SendRequest.send(0, own.memory.sge(slotOf(command), Response.BYTES)), () -> {
            own.capsules.post(capsule);
            held.remove(capsule);
        });
    }

    private Sge dataOf(Command command, int bytes) {
        return requireNonNull(resources).memory.sge(slotOf(command) + Response.BYTES, bytes);
    }

    private long slotOf(Command command) {
        return command.id() % terms.depth() * SLOT_BYTES;
    }

    private void send(SendRequest request, Runnable then) {
        requireNonNull(resources).qp.postSend(request);
        afterSends.add(then);
    }

    private void orClose(Runnable calls) {
        try {
            calls.run();
        } catch (RdmaException refused) {
            close();
        }
    }
}
