package io.rdmasim.sim.ulp.collective;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.host.AppProcess;
import io.rdmasim.sim.host.inet.TcpConnection;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Does on the first machine what NCCL's bootstrap and a job's launcher do: it gathers the workers, passes their addresses
 * on, and stops them all when one fails. Whatever a worker sends about an attempt that has been stopped comes before its
 * next {@code Join}, so attempts need no numbers.
 */
final class Coordinator {
    private enum Phase {
        GATHERING,
        RUNNING,
        OVER
    }

    private final AppProcess process;
    private final int machines;
    private final NcclTestsReport report;

    private final Set<Peer> peers = new LinkedHashSet<>();
    /** The workers that have joined the present attempt, by machine. */
    private final Map<Integer, Peer> joined = new TreeMap<>();

    private final List<Message.Done> done = new ArrayList<>();
    private Phase phase = Phase.GATHERING;
    private int ready;

    private Coordinator(AppProcess process, CollectiveJob job) {
        this.process = process;
        machines = job.ranks().machines();
        report = new NcclTestsReport(process, job);
    }

    /** Starts a coordinator that lives as long as the process. Throws EADDRINUSE. */
    static void start(AppProcess process, CollectiveJob job) {
        Coordinator coordinator = new Coordinator(process, job);
        ControlSocket.listen(process, job.port(), coordinator::accept);
        process.onExit(() -> coordinator.peers.forEach(peer -> peer.socket.close()));
    }

    private void accept(TcpConnection stream) {
        peers.add(new Peer(stream));
    }

    private void join(Peer peer) {
        if (phase == Phase.OVER) {
            peer.socket.send(Message.Signal.END);
        } else if (phase == Phase.GATHERING && peer.machine >= 0 && peer.machine < machines) {
            joined.put(peer.machine, peer);
            if (joined.size() == machines) {
                phase = Phase.RUNNING;
                ready = 0;
                done.clear();
                report.printHeading();
                tellAll(new Message.Start(firstOpenStep()));
            }
        }
    }

    /**
     * Returns the first step that is not known to be finished everywhere. A process that has restarted has forgotten its
     * steps, but nobody can have finished a step unless that process had finished the one before.
     */
    private int firstOpenStep() {
        int lowest = joined.values().stream()
                .mapToInt(peer -> peer.next)
                .filter(next -> next > 0)
                .min()
                .orElse(1);
        boolean restarted = joined.values().stream().anyMatch(peer -> peer.next == 0);
        return Math.max(1, restarted ? lowest - 1 : lowest);
    }

    private void whileRunning(Peer peer, Message message) {
        if (message instanceof Message.QpInfo info && joined.containsKey(info.machine())) {
            requireNonNull(joined.get(info.machine())).socket.send(info);
        } else if (message == Message.Signal.READY && ++ready == machines) {
            tellAll(Message.Signal.GO);
        } else if (message == Message.Signal.FAILED) {
            stop(new Message.Stop(peer.machine, false));
        } else if (message instanceof Message.Done own) {
            done.add(own);
            if (done.size() == machines) {
                report.printResult(done);
                end();
            }
        }
    }

    private void stop(Message.Stop why) {
        tellAll(why);
        joined.clear();
        phase = Phase.GATHERING;
    }

    private void end() {
        tellAll(Message.Signal.END);
        joined.clear();
        phase = Phase.OVER;
    }

    private void tellAll(Message message) {
        joined.values().forEach(peer -> peer.socket.send(message));
    }

    /** The coordinator's end of one worker's connection. */
    private final class Peer implements ControlSocket.Handler {
        final ControlSocket socket;
        int machine = -1;
        int next;

        Peer(TcpConnection stream) {
            socket = new ControlSocket(process, stream, this);
        }

        @Override
        public void received(Message message) {
            if (message instanceof Message.Join join) {
                machine = join.machine();
                next = join.next();
                join(this);
            } else if (message == Message.Signal.END) {
                end();
            } else if (phase == Phase.RUNNING && joined.get(machine) == this) {
                whileRunning(this, message);
            }
        }

        @Override
        public void closed() {
            peers.remove(this);
            if (joined.remove(machine, this) && phase == Phase.RUNNING) {
                stop(new Message.Stop(machine, true));
            }
        }
    }
}
