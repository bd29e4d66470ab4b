package io.rdmasim.formats.topology;

import io.rdmasim.formats.Spelling;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Guesses which devices are switches, where neither the file nor the user says. A stored run keeps only its file, so a
 * change to these rules changes what stored runs mean.
 */
final class RoleGuess {
    private static final Pattern HOST_PORT =
            Pattern.compile("(?i)(eth|en[ops]|ib[ops]?|mlx\\d_|hca|nic|rdma|rail)[-_]?\\d\\w*");

    /** The most cables that a device can have and still pass for a host without any other sign. */
    private static final int MOST_CABLES_OF_HOST = 8;

    private RoleGuess() {}

    /** Gives a role to every device that has none, and reports the outcome. */
    static void settle(List<Device> devices, Reading reading) {
        List<Device> open =
                devices.stream().filter(device -> device.role == null).toList();
        if (open.isEmpty()) {
            return;
        }
        apply(open, RoleGuess::byWords);
        Set<Device> evidentSwitches =
                devices.stream().filter(device -> device.role == Role.SWITCH).collect(Collectors.toSet());
        apply(open, device -> device.peers.size() < 2 || hasOnlyHostPorts(device) ? Role.HOST : null);
        apply(open, device -> device.neighbours().anyMatch(other -> other.role == Role.HOST) ? Role.SWITCH : null);
        // What is left is a spine or a host with several cables. A file whose words mark its leaves marks its spines
        // too.
        apply(
                open,
                device -> device.peers.size() <= MOST_CABLES_OF_HOST
                                && device.neighbours().allMatch(evidentSwitches::contains)
                        ? Role.HOST
                        : Role.SWITCH);
        reading.assume(
                "guessed %s from names and cables; to say which nodes are switches, give fabric.switches or topo's --switches"
                        .formatted(Stream.of(Role.SWITCH, Role.HOST)
                                .flatMap(role -> listed(open, role))
                                .collect(Collectors.joining(" and "))));
    }

    private static void apply(List<Device> devices, Function<Device, @Nullable Role> rule) {
        devices.stream().filter(device -> device.role == null).forEach(device -> device.role = rule.apply(device));
    }

    private static @Nullable Role byWords(Device device) {
        if (NodeNames.isOfManagedSwitch(device.label) || device.hasSwitchPort()) {
            return Role.SWITCH;
        }
        if (device.isLabelledAsAdapter()) {
            return Role.HOST;
        }
        // Some files call every device a node.
        return Role.ofWords(device.peers.size() > 1 ? device.label.replaceFirst("(?i)^node", "") : device.label);
    }

    /** Switches that run on plain Linux call their ports eth1 too, so the name tells only if the other end's is different. */
    private static boolean hasOnlyHostPorts(Device device) {
        return device.peers.entrySet().stream()
                .allMatch(cable -> HOST_PORT.matcher(cable.getKey().name).matches()
                        && !HOST_PORT.matcher(cable.getValue().name).matches());
    }

    private static Stream<String> listed(List<Device> devices, Role role) {
        List<String> names = devices.stream()
                .filter(device -> device.role == role)
                .map(device -> device.name)
                .toList();
        return names.isEmpty()
                ? Stream.empty()
                : Stream.of(Reading.count(names.size(), role.name().toLowerCase(Locale.ROOT)) + " ("
                        + Spelling.sample(names) + ")");
    }
}
