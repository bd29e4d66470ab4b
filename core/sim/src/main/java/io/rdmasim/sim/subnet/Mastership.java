package io.rdmasim.sim.subnet;

import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.host.mad.MadHost;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Notice;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.Smp;
import io.rdmasim.sim.wire.SwitchInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The state of a subnet manager while it is the master. It configures the subnet and runs the SA. */
final class Mastership {

    private final SmSettings settings;
    private final LidMap lids;
    private final Clock clock;
    private final Recorder recorder;
    private final SmpQueue smps;
    private final Configuration configuration;
    private final SubnetAdministrator administrator;
    private @Nullable Subnet subnet;
    private boolean everClean;
    private boolean lastClean;
    private boolean rewriteAll;

    Mastership(MadHost site, SmSettings settings, LidMap lids, SmpQueue smps) {
        this.settings = settings;
        this.lids = lids;
        this.smps = smps;
        clock = new Clock(site.node(), "subnet manager");
        recorder = site.node().recorder();
        configuration = new Configuration(smps, settings.ports());
        administrator = new SubnetAdministrator(site, settings);
        recorder.observer().add(Counter.SM_MASTERS, 1);
    }

    void end() {
        clock.stop();
        administrator.close();
        recorder.observer().add(Counter.SM_MASTERS, -1);
    }

    /** Takes over a fabric that is already configured. */
    void adopt(Subnet configured) {
        lids.remember(configured);
        configured.switches.forEach(configuration::markProgrammed);
        publish(configured);
        administrator.announceChanges();
        everClean = true;
        lastClean = true;
    }

    Optional<SubnetView> view() {
        return Optional.ofNullable(subnet)
                .map(current -> new SubnetView(current, settings.ports(), administrator.queueLength()));
    }

    /**
     * Makes the next sweep rewrite everything, as OpenSM does. Another master has configured part of the subnet,
     * perhaps under the same LID.
     */
    void forceFullRewrite() {
        rewriteAll = true;
    }

    void forward(Notice notice) {
        administrator.report(notice);
    }

    /**
     * Polls the switches for changes whose traps were lost, and tells {@code changed} if a heavy sweep is needed
     * (state_mgr_light_sweep_start in OpenSM).
     */
    void lightSweep(Consumer<Boolean> changed) {
        List<SubnetNode> flagged = new ArrayList<>();
        for (SubnetNode node : requireNonNull(subnet).switches) {
            smps.get(node.ports[0].route(), Smp.SWITCH_INFO, 0, data -> {
                if (SwitchInfo.decode(data).portStateChange()) {
                    flagged.add(node);
                }
            });
        }
        smps.drain(() -> changed.accept(smps.takeFailures() > 0 || !flagged.isEmpty()));
    }

    /** Configures the subnet, and tells {@code clean} whether every SMP succeeded. The sweep began at {@code since}. */
    void configure(Subnet found, long since, Consumer<Boolean> clean) {
        lids.assign(found, settings.ports().lmc());
        // A switch may have lost this manager's tables if it lost power, was unreachable or had another manager.
        found.switches.forEach(node -> node.wasOurs = !rewriteAll
                && node.ports[0].info().smLid() == found.managerLid()
                && node.ports[0].info().lid() == node.ports[0].lid
                && subnet != null
                && subnet.endPort(node.guid) != null);
        everClean &= !rewriteAll;
        rewriteAll = false;
        // As in OpenSM, routes are balanced afresh when a link has come up, and otherwise move only if they must
        // (ignore_existing_lfts, which pi_rcv_process_switch_ext_port sets).
        boolean newLink = found.linkEnds.stream().anyMatch(port -> port.info().state() != PortState.ACTIVE);
        Runnable activate = () -> {
            recorder.emit(new EvidenceEvent.Routed(recorder.now(), recorder.node(), since));
            publish(found);
            configuration.activate(found, () -> clean.accept(finish(found, since)));
        };
        configuration.writeAddresses(found, !lastClean, !everClean, () -> route(found, newLink, activate));
    }

    /** Computes and writes the routes. The switches use their old tables meanwhile. */
    private void route(Subnet found, boolean afresh, Runnable next) {
        clock.after(routingTime(found), () -> {
            Routing routing = settings.routing();
            if (routing.route(found, node -> afresh ? null : configuration.programmed(node)) != routing.engine()) {
                recorder.emit(new SubnetEvent.RoutingFallback(
                        recorder.now(), recorder.node(), routing.engine().toString()));
            }
            configuration.writeTables(found, next);
        });
    }

    /**
     * Returns the time to compute the routes. OpenSM computes every entry of every table in each heavy sweep, however
     * few of them change (osm_ucast_mgr_process).
     */
    private long routingTime(Subnet found) {
        long entries = found.switches.size()
                * found.endPorts.stream().mapToLong(port -> port.lidCount).sum();
        long each = settings.timers().routeTime();
        return entries > 0 && each > Time.NEVER / entries ? Time.NEVER : entries * each;
    }

    private boolean finish(Subnet found, long since) {
        int failures = smps.takeFailures();
        recorder.emit(new SubnetEvent.Sweep(
                recorder.now(), recorder.node(), found.switches.size(), found.endPorts.size(), failures));
        administrator.announceChanges();
        lastClean = failures == 0;
        everClean |= lastClean;
        if (lastClean) {
            recorder.emit(new EvidenceEvent.Configured(recorder.now(), recorder.node(), since));
        }
        return lastClean;
    }

    private void publish(Subnet current) {
        subnet = current;
        administrator.serve(current);
    }
}
