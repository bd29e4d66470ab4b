package io.rdmasim.sim.scenario;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.event.FaultEffect;
import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.host.Hca;
import io.rdmasim.sim.host.Host;
import io.rdmasim.sim.subnet.SubnetService;
import io.rdmasim.sim.wire.LinkRate;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What one blow of a fault does to one node: to the node itself if it is a target, and to its ends of cables. */
final class Strike {

    /**
     * One batch of one repetition.
     *
     * @param index the fault's place in the scenario
     * @param number tells it from every other blow
     */
    record Blow(Fault fault, int index, int number) {}

    final Set<LinkEnd> ends = new LinkedHashSet<>();
    boolean targeted;

    private final Node node;
    private final @Nullable SubnetService manager;
    private final Blow blow;
    private final int number;
    private final Fault.Effect effect;
    private boolean begun;
    private boolean over;

    Strike(Node node, @Nullable SubnetService manager, Blow blow) {
        this.node = node;
        this.manager = manager;
        this.blow = blow;
        number = blow.number;
        effect = blow.fault.effect();
    }

    /** If word of a short fault comes only after its end, it ends at once. */
    void begin() {
        begun = true;
        announce(true);
        if (targeted) {
            hitNode();
        }
        ends.forEach(this::hitCable);
        if (over) {
            end();
        }
    }

    void end() {
        over = true;
        if (!begun) {
            return;
        }
        announce(false);
        ends.forEach(end -> end.lift(number));
        if (targeted) {
            restoreNode();
        }
    }

    private void hitNode() {
        switch (effect.kind()) {
            case RESTART -> host().stopApps();
            case CRASH, SWITCH_DOWN -> node.powerOff();
            case PAUSE -> host().pauseApps();
            case DEVICE_REMOVE -> adapter().removeDevice();
            case ADDR_CHANGE -> adapter().changeAddress();
            case DROP -> adapter().filter().add(number, blow.index, effect.packets(), effect.count());
            case SM_RESTART -> requireNonNull(manager).stop();

            default -> {}
        }
        Fault.Changes changes = blow.fault.changes();
        changes.apps()
                .forEach((index, app) -> Optional.ofNullable(app.programs().get(node.id()))
                        .ifPresent(program -> host().replaceApp(index, program)));
        changes.managers().stream()
                .filter(settings -> settings.node() == node.id())
                .forEach(settings -> requireNonNull(manager).reconfigure(settings));
    }

    private void restoreNode() {
        switch (effect.kind()) {
            case RESTART -> host().resumeApps();
            case CRASH, SWITCH_DOWN -> node.powerOn();
            case PAUSE -> host().continueApps();
            case DEVICE_REMOVE -> adapter().restoreDevice();
            case DROP -> adapter().filter().lift(number);
            case SM_RESTART -> requireNonNull(manager).resume();

            default -> {}
        }
    }

    private void hitCable(LinkEnd end) {
        switch (effect.kind()) {
            case PORT_DOWN, SPLIT -> end.unplug(number);
            case PORT_UP -> end.plugIn();
            case CRASH, SWITCH_DOWN -> end.darken(number);
            case LOSS -> impair(end, LinkEnd.Mishap.LOSS);
            case CORRUPT -> impair(end, LinkEnd.Mishap.CORRUPTION);
            case DUPLICATE -> impair(end, LinkEnd.Mishap.DUPLICATION);
            case REORDER -> impair(end, LinkEnd.Mishap.REORDERING);
            default -> impair(end, LinkEnd.Mishap.NONE);
        }
        LinkRate rate = blow.fault.changes().rate();
        if (rate != null) {
            end.retrainAt(rate);
        }
    }

    private void impair(LinkEnd end, LinkEnd.Mishap mishap) {
        end.impair(new LinkEnd.Impairment(number, blow.index, effect.delay(), effect.jitter(), mishap, effect.rate()));
    }

    private void announce(boolean begins) {
        long now = node.now();
        String action = effect.kind().toString();
        FaultEffect does = switch (effect.kind()) {
            case RESTART -> FaultEffect.PROCESS_EXIT;
            case PAUSE -> FaultEffect.PROCESS_PAUSE;
            case CRASH -> FaultEffect.HOST_POWER_LOSS;
            case SWITCH_DOWN -> FaultEffect.SWITCH_POWER_LOSS;
            case DEVICE_REMOVE -> FaultEffect.DEVICE_REMOVAL;
            case ADDR_CHANGE -> FaultEffect.ADDRESS_CHANGE;
            case SM_RESTART -> FaultEffect.MANAGER_EXIT;
            case PORT_DOWN, SPLIT -> FaultEffect.CABLE_PULL;
            case PORT_UP -> FaultEffect.CABLE_RETURN;
            case LATENCY -> FaultEffect.LATENCY;
            case LOSS, DROP, CORRUPT, DUPLICATE, REORDER -> FaultEffect.PACKET_IMPAIRMENT;
        };
        if (targeted) {
            node.recorder()
                    .emit(
                            begins
                                    ? new FaultEvent.Begin(now, node.id(), blow.index, action, does)
                                    : new FaultEvent.End(now, node.id(), blow.index, action, does));
        }
        if (effect.kind().cutsCables()) {
            ends.forEach(end -> node.recorder()
                    .emit(
                            begins
                                    ? new FaultEvent.LinkCut(now, node.id(), blow.index, action, does, end.portNumber())
                                    : new FaultEvent.LinkReleased(
                                            now, node.id(), blow.index, action, does, end.portNumber())));
        }
    }

    private Hca adapter() {
        return (Hca) node;
    }

    private Host host() {
        return adapter().host();
    }
}
