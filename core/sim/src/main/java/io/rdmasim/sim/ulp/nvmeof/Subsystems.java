package io.rdmasim.sim.ulp.nvmeof;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.AppTimer;
import io.rdmasim.sim.event.DriverEvent;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Payload;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Carries out a target's commands, and keeps the controllers that hosts have made in its subsystems. */
final class Subsystems {

    private static final int MOST_IO_QUEUES = 127;
    /** The CAP property: the maximum queue depth, a timeout of half a second and the NVM command set. */
    private static final long CAPABILITIES = (Association.IO_DEPTH - 1) | 1L << 24 | 1L << 37;

    /** SPDK rounds a host's keep-alive timeout up to a multiple of this (nvmf_ctrlr_create). */
    private static final long KEEP_ALIVE_GRANULARITY = 10 * SECOND;

    record Outcome(int status, long result, Payload data) {
        static Outcome of(long result) {
            return new Outcome(Response.SUCCESS, result, Payload.EMPTY);
        }

        static Outcome with(Payload data) {
            return new Outcome(Response.SUCCESS, 0, data);
        }

        static Outcome failed(int status) {
            return new Outcome(status, 0, Payload.EMPTY);
        }
    }

    private final AppContext process;
    private final long ioTime;
    private final Set<String> names = new TreeSet<>();
    private final Map<Integer, Session> byId = new TreeMap<>();
    private final Map<TargetQueue, Session> byQueue = new LinkedHashMap<>();
    private int lastId;

    Subsystems(AppContext process, int count, long ioTime) {
        this.ioTime = ioTime;
        this.process = process;
        IntStream.rangeClosed(1, count).mapToObj(ConnectData::subsystemName).forEach(names::add);
    }

    Outcome execute(TargetQueue queue, Command command, Payload data) {
        Session session = byQueue.get(queue);
        if (session == null) {
            return connect(queue, command, ConnectData.decode(data));
        }
        return queue.number() == 0 ? session.administer(command) : transfer(command, data);
    }

    /** Forgets a closed queue. If it was an admin queue, its controller and all that controller's queues end too. */
    void closed(TargetQueue queue) {
        Session session = byQueue.remove(queue);
        if (session != null && queue.number() == 0) {
            byId.remove(session.id);
            session.keepAlivePoll.cancel();
            session.queues.forEach(TargetQueue::close);
        }
    }

    private Outcome connect(TargetQueue queue, Command command, ConnectData asked) {
        boolean valid = command.opcode() == Command.FABRICS
                && command.namespace() == Command.CONNECT
                && names.contains(asked.subsystem());
        Session session = !valid
                ? null
                : queue.number() == 0
                        ? new Session(asked, command.dword12() * MILLISECOND, queue)
                        : byId.get(asked.controller());
        if (session == null
                || !session.madeBy.subsystem().equals(asked.subsystem())
                || !session.madeBy.host().equals(asked.host())) {
            return Outcome.failed(Response.CONNECT_INVALID_PARAMETERS);
        }
        byId.put(session.id, session);
        byQueue.put(queue, session);
        session.queues.add(queue);
        return Outcome.of(session.id);
    }

    private Outcome transfer(Command command, Payload data) {
        if (command.opcode() != Command.READ && command.opcode() != Command.WRITE) {
            return Outcome.failed(Response.INVALID_OPCODE);
        }
        Payload blocks = command.blocks();
        process.report().operation(process.now(), blocks.length());
        if (command.opcode() == Command.READ) {
            return Outcome.with(blocks);
        }
        process.report().checked(blocks.length(), data.equals(blocks));
        return Outcome.of(0);
    }

    private int freeId() {
        do {
            lastId = lastId % (ConnectData.ANY_CONTROLLER - 16) + 1;
        } while (byId.containsKey(lastId));
        return lastId;
    }

    /** A controller, as the target holds it. */
    private final class Session {
        final int id = freeId();
        final ConnectData madeBy;
        final List<TargetQueue> queues = new ArrayList<>();
        final AppTimer keepAlivePoll = process.newTimer(this::checkKeepAlive);
        private final TargetQueue admin;
        private final long keepAliveTimeout;
        private long lastKeepAlive = process.now();
        private int configuration;

        Session(ConnectData madeBy, long askedTimeout, TargetQueue admin) {
            this.madeBy = madeBy;
            this.admin = admin;
            keepAliveTimeout =
                    (askedTimeout + KEEP_ALIVE_GRANULARITY - 1) / KEEP_ALIVE_GRANULARITY * KEEP_ALIVE_GRANULARITY;
            if (keepAliveTimeout > 0) {
                keepAlivePoll.arm(keepAliveTimeout);
            }
        }

        Outcome administer(Command command) {
            return switch (command.opcode()) {
                case Command.FABRICS -> property(command);
                case Command.IDENTIFY -> Outcome.with(new Identity(id, madeBy.subsystem(), ioTime).encode());
                case Command.SET_FEATURES -> Outcome.of((MOST_IO_QUEUES - 1) << 16 | (MOST_IO_QUEUES - 1));
                case Command.KEEP_ALIVE -> {
                    lastKeepAlive = process.now();
                    yield Outcome.of(0);
                }
                default -> Outcome.failed(Response.INVALID_OPCODE);
            };
        }

        /**
         * Disconnects a host that has sent no keep-alive in time. Like nvmf_ctrlr_keep_alive_poll, it runs once per
         * timeout, so a silent host is dropped after one to two timeouts.
         */
        private void checkKeepAlive() {
            long silent = process.now() - lastKeepAlive;
            if (silent < keepAliveTimeout) {
                keepAlivePoll.arm(keepAliveTimeout);
            } else {
                Recorder recorder = admin.recorder();
                recorder.emit(new DriverEvent.KeepAliveExpired(recorder.now(), recorder.node(), silent));
                process.print("Disconnecting host " + madeBy.host() + " from subsystem " + madeBy.subsystem()
                        + " due to keep alive timeout.");
                admin.close();
            }
        }

        /** Handles Property Get and Property Set. The controller is ready as soon as it is enabled. */
        private Outcome property(Command command) {
            if (command.namespace() == Command.PROPERTY_SET) {
                configuration = command.dword12();
                return Outcome.of(0);
            }
            return Outcome.of(command.dword11() == Command.CAPABILITIES ? CAPABILITIES : configuration & 1);
        }
    }
}
