package io.rdmasim.sim.subnet;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.event.EvidenceEvent;
import io.rdmasim.sim.event.SubnetEvent;
import io.rdmasim.sim.host.mad.MadHost;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Notice;
import io.rdmasim.sim.wire.Payload;
import io.rdmasim.sim.wire.PortInfo;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.SmInfo;
import io.rdmasim.sim.wire.SmInfo.State;
import io.rdmasim.sim.wire.Smp;
import java.util.Optional;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** One subnet manager process. It schedules sweeps, and decides from their results whether it is the master. */
final class SubnetManager {

    /** The delay before a failed sweep is repeated. It doubles with each failure, up to {@link #LAST_RETRY}. */
    private static final long FIRST_RETRY = 500 * MILLISECOND;

    private static final long LAST_RETRY = 10 * SECOND;

    private final MadHost site;
    private final SmSettings settings;
    private final LidMap lids;
    private final Clock clock;
    private final Recorder recorder;
    private final SmpQueue smps;
    private final Timer nextSweep;
    private final Long2ObjectHashMap<Payload> descriptions = new Long2ObjectHashMap<>();

    // At most one of these two is set. If neither is, the manager is in the Discovering state.
    private @Nullable Mastership mastership;
    private @Nullable MasterWatch watch;

    private PortState portState;
    private boolean sweeping;
    private boolean heavyWanted = true;
    private boolean handedOver;
    private boolean steppedDown;
    private long retryDelay = FIRST_RETRY;

    SubnetManager(MadHost site, SmSettings settings, LidMap lids) {
        this.site = site;
        this.settings = settings;
        this.lids = lids;
        clock = new Clock(site.node(), "subnet manager");
        recorder = site.node().recorder();
        portState = site.port().state();
        smps = new SmpQueue(site, settings.timers());
        nextSweep = clock.timer(this::sweep);
        nextSweep.arm(0);
        site.mads().register(Mad.CLASS_SUBNET, this::received);
        site.mads().register(Mad.CLASS_SUBNET_DIRECTED, this::received);
    }

    boolean isMaster() {
        return mastership != null;
    }

    boolean steppedDown() {
        return steppedDown;
    }

    /** Takes over a fabric that is already configured. */
    void adopt(Subnet configured) {
        becomeMaster().adopt(configured);
        heavyWanted = false;
        sweepEnded();
    }

    void exit() {
        noteLoss();
        leaveState();
        clock.stop();
        smps.close();
        site.mads().unregister(Mad.CLASS_SUBNET);
        site.mads().unregister(Mad.CLASS_SUBNET_DIRECTED);
    }

    Optional<SubnetView> view() {
        return mastership == null ? Optional.empty() : mastership.view();
    }

    void portChanged() {
        if (site.port().state() != portState) {
            portState = site.port().state();
            if (portState == PortState.DOWN) {
                noteLoss();
            } else if (portState == PortState.INITIALIZE) {
                steppedDown = false;
                requestHeavySweep();
            }
        }
    }

    SmInfo info() {
        State state = mastership != null ? State.MASTER : watch != null ? State.STANDBY : State.DISCOVERING;
        return new SmInfo(site.port().guid(), smps.sent(), settings.priority(), state);
    }

    private void received(Mad mad, Path from) {
        if (mad.method() == Mad.TRAP) {
            trapReceived(mad, from);
        } else if (mad.attribute() == SmInfo.ATTRIBUTE) {
            if (mad.method() == Mad.SET && mad.modifier() == SmInfo.HANDOVER) {
                if (watch != null) {
                    becomeMaster();
                } else if (mastership != null) {
                    mastership.forceFullRewrite();
                } else {
                    handedOver = true;
                }
                requestHeavySweep();
            }
            site.mads().send(Smp.response(mad, Mad.STATUS_OK, info().encode()), from);
        }
    }

    private void trapReceived(Mad trap, Path from) {
        Notice notice = Notice.decode(Smp.data(trap));
        recorder.count(Counter.SM_TRAPS);
        recorder.emit(new SubnetEvent.Trap(recorder.now(), recorder.node(), from.lid(), notice.trap()));
        site.mads().send(Smp.repress(trap), from);
        if (mastership != null) {
            mastership.forward(notice);
        }
        requestHeavySweep();
    }

    /** Requests a heavy sweep. Requests made during a sweep are merged into one more. A standby does not sweep. */
    private void requestHeavySweep() {
        heavyWanted = true;
        if (!sweeping && watch == null) {
            nextSweep.arm(0);
        }
    }

    private void sweep() {
        sweeping = true;
        if (heavyWanted || mastership == null) {
            discover(false);
        } else {
            mastership.lightSweep(changed -> {
                heavyWanted |= changed || !hasLink();
                sweepEnded();
            });
        }
    }

    /**
     * Discovers the subnet, and starts again if the result may be stale. A link that fails meanwhile hides nodes that
     * are still reachable by another path, and a handover changes the other manager's state. OpenSM starts again after
     * any trap (repeat_discovery in do_sweep). This manager does so only once, because it has no filter for a switch
     * that keeps sending traps.
     */
    private void discover(boolean repeated) {
        if (!hasLink()) {
            awaitLink();
            return;
        }
        long since = clock.now();
        heavyWanted = false;
        handedOver = false;
        recorder.count(Counter.SM_SWEEPS);
        Discovery.run(smps, descriptions, isMaster(), found -> {
            if (!hasLink() || handedOver || (heavyWanted && smps.hasFailures() && !repeated)) {
                smps.takeFailures();
                discover(true);
            } else {
                elect(found, since);
            }
        });
    }

    private boolean hasLink() {
        return site.port().state() != PortState.DOWN;
    }

    /**
     * Waits for the manager's own port to come up, which starts the next sweep. A master whose sweep finds that port
     * down forgets the subnet and returns to Discovering (do_sweep in OpenSM). A flap between two sweeps therefore does
     * not make it step down.
     */
    private void awaitLink() {
        sweeping = false;
        if (mastership != null) {
            steppedDown = true;
            leaveState();
            announceState();
        }
    }

    /**
     * Decides this manager's role. A manager that is not yet master defers to any master or higher-ranking manager. A
     * master hands over to a higher-ranking manager, and waits for a lower-ranking master to hand over (do_sweep in
     * OpenSM).
     */
    private void elect(Subnet found, long since) {
        Optional<SubnetPort> master = found.otherManagers()
                .filter(port -> port.manager().state() == State.MASTER)
                .findFirst();
        Optional<SubnetPort> better =
                found.otherManagers().findFirst().filter(port -> port.manager().outranks(info()));
        if (mastership == null && (master.isPresent() || better.isPresent())) {
            standBy(master.orElseGet(better::orElseThrow));
        } else if (better.isPresent()) {
            recorder.count(Counter.SM_HANDOVERS);
            smps.set(better.get().route(), SmInfo.ATTRIBUTE, SmInfo.HANDOVER, info().encode(), unused -> {});
            standBy(better.get());
        } else if (master.isPresent()) {
            // Two masters must not configure the subnet at once. The trap makes the other master sweep and hand over,
            // provided that its LID is reachable.
            site.mads()
                    .send(
                            Smp.trap(
                                    site.mads().newTransactionId(),
                                    Notice.capabilitiesChanged(site.port().lid(), PortInfo.IS_SM)),
                            new Path(site.port().number(), master.get().info().lid()));
            smps.takeFailures();
            retryLater();
        } else {
            (mastership != null ? mastership : becomeMaster()).configure(found, since, clean -> {
                if (clean) {
                    retryDelay = FIRST_RETRY;
                    sweepEnded();
                } else {
                    retryLater();
                }
            });
        }
    }

    private Mastership becomeMaster() {
        leaveState();
        Mastership won = new Mastership(site, settings, lids, smps);
        mastership = won;
        announceState();
        return won;
    }

    private void standBy(SubnetPort other) {
        leaveState();
        lids.forget();
        watch = new MasterWatch(site, clock, settings.timers(), other.route(), this::shouldDeferTo, () -> {
            leaveState();
            announceState();
            requestHeavySweep();
        });
        announceState();
        smps.drain(() -> {
            smps.takeFailures();
            sweeping = false;
            if (watch == null) {
                nextSweep.arm(0);
            }
        });
    }

    /**
     * Tells whether this standby should keep deferring to the polled manager. A lower-ranking master qualifies, but is
     * sent a trap so that it hands over (smi_rcv_process_get_sm in OpenSM).
     */
    private boolean shouldDeferTo(SmInfo other) {
        if (other.state() == State.MASTER && info().outranks(other)) {
            site.node().alertMaster(site.port());
        }
        return other.state() == State.MASTER || (other.state() == State.STANDBY && other.outranks(info()));
    }

    private void leaveState() {
        if (mastership != null) {
            mastership.end();
        }
        if (watch != null) {
            watch.end();
        }
        mastership = null;
        watch = null;
    }

    private void announceState() {
        recorder.emit(new SubnetEvent.ManagerStateChanged(recorder.now(), recorder.node(), info().state()));
    }

    private void noteLoss() {
        if (mastership != null) {
            recorder.emit(new EvidenceEvent.MasterLost(recorder.now(), recorder.node()));
        }
    }

    private void retryLater() {
        sweepEnded();
        if (!heavyWanted) {
            heavyWanted = true;
            nextSweep.arm(retryDelay);
            retryDelay = Math.min(2 * retryDelay, LAST_RETRY);
        }
    }

    private void sweepEnded() {
        long interval = settings.timers().sweepInterval();
        sweeping = false;
        nextSweep.arm(heavyWanted ? 0 : interval > 0 ? interval : Time.NEVER);
    }
}
