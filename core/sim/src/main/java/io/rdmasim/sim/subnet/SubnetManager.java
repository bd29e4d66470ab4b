package io.rdmasim.sim.subnet;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static java.util.Objects.requireNonNull;

import io.rdmasim.api.Time;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.Kernel;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.EventType;
import io.rdmasim.sim.observe.EventType.Field;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.Smp;
import io.rdmasim.sim.wire.SwitchInfo;
import org.jspecify.annotations.Nullable;

/** Decides when to sweep, and takes a sweep through its steps. One lives from a boot of its host to the next crash. */
final class SubnetManager {
    private static final EventType SWEEP =
            EventType.notable("sm.sweep", Field.number("switches"), Field.number("lids"), Field.number("failed_smps"));
    private static final EventType TRAP = EventType.notable("sm.trap", Field.number("from_lid"));
    /** A sweep with errors is repeated after this long, then after twice as long each time, up to the maximum. */
    private static final long FIRST_RETRY = 500 * MILLISECOND;

    private static final long LAST_RETRY = 10 * SECOND;

    private final Kernel kernel;
    private final SmSettings settings;
    private final LidMap lids;
    private final Runnable onSubnetUp;
    private final Recorder recorder;
    private final SmpQueue smps;
    private final Configuration configuration;
    private final SubnetAdministrator administrator;
    private final Timer nextSweep;
    private @Nullable Subnet subnet;
    private PortState portState;
    private boolean sweeping;
    private boolean heavyWanted = true;
    private long retryDelay = FIRST_RETRY;

    SubnetManager(Kernel kernel, SmSettings settings, LidMap lids, Runnable onSubnetUp) {
        this.kernel = kernel;
        this.settings = settings;
        this.lids = lids;
        this.onSubnetUp = onSubnetUp;
        Port port = kernel.adapter().defaultPort().port();
        portState = port.state();
        recorder = kernel.adapter().recorder();
        smps = new SmpQueue(kernel.mads(), port, settings);
        configuration = new Configuration(smps);
        administrator = new SubnetAdministrator(
                kernel, settings.queryTime(), new MulticastGroups(new SmpQueue(kernel.mads(), port, settings)));
        nextSweep = kernel.clock().timer(this::sweep);
        nextSweep.arm(0);
        kernel.mads().register(Mad.CLASS_SUBNET, this::trapReceived);
        kernel.onPortChange(changed -> {
            if (changed == port && changed.state() != portState) {
                portState = changed.state();
                if (portState == PortState.INITIALIZE) {
                    requestHeavySweep();
                }
            }
        });
    }

    /** Takes over a fabric that is already configured. */
    void adopt(Subnet configured) {
        configured.switches.forEach(configuration::markProgrammed);
        publish(configured);
        heavyWanted = false;
        scheduleLightSweep();
    }

    private void trapReceived(Mad trap, Path from) {
        if (trap.method() == Mad.TRAP) {
            recorder.count(Counter.SM_TRAPS);
            recorder.emit(TRAP, from.lid());
            kernel.mads().send(Smp.repress(trap), from);
            requestHeavySweep();
        }
    }

    /** Requests that come during a sweep add up to one more. */
    private void requestHeavySweep() {
        heavyWanted = true;
        if (!sweeping) {
            nextSweep.arm(0);
        }
    }

    private void sweep() {
        if (kernel.adapter().defaultPort().port().state() == PortState.DOWN) {
            // The port's return starts the next one.
            return;
        }
        sweeping = true;
        if (heavyWanted || subnet == null) {
            heavyWanted = false;
            recorder.count(Counter.SM_SWEEPS);
            Discovery.run(smps, this::configure);
        } else {
            lightSweep(subnet);
        }
    }

    /** Catches the changes whose traps were lost. */
    private void lightSweep(Subnet known) {
        for (SubnetNode node : known.switches) {
            smps.get(
                    requireNonNull(node.ports[0].route),
                    Smp.SWITCH_INFO,
                    0,
                    data -> heavyWanted |= SwitchInfo.decode(data).portStateChange());
        }
        smps.drain(() -> {
            heavyWanted |= smps.takeFailures() > 0;
            sweepEnded();
        });
    }

    private void configure(Subnet found) {
        lids.assign(found);
        // As in OpenSM, routes are balanced afresh when a link has come up, and otherwise move only if they must.
        boolean newLink = found.linkEnds.stream().anyMatch(port -> port.info().state() != PortState.ACTIVE);
        MinHop.route(found, node -> newLink ? null : configuration.programmed(node));
        configuration.writeAddressesAndTables(found, () -> {
            publish(found);
            configuration.activate(found, () -> heavySweepEnded(found));
        });
    }

    private void publish(Subnet current) {
        subnet = current;
        administrator.serve(current);
    }

    private void heavySweepEnded(Subnet found) {
        int failures = smps.takeFailures();
        recorder.emit(SWEEP, found.switches.size(), found.endPorts.size(), failures);
        sweepEnded();
        if (failures == 0) {
            retryDelay = FIRST_RETRY;
            onSubnetUp.run();
        } else if (!heavyWanted) {
            heavyWanted = true;
            nextSweep.arm(retryDelay);
            retryDelay = Math.min(2 * retryDelay, LAST_RETRY);
        }
    }

    private void sweepEnded() {
        sweeping = false;
        if (heavyWanted) {
            nextSweep.arm(0);
        } else {
            scheduleLightSweep();
        }
    }

    private void scheduleLightSweep() {
        nextSweep.arm(settings.sweepInterval() > 0 ? settings.sweepInterval() : Time.NEVER);
    }
}
