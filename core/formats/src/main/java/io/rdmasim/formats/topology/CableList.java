package io.rdmasim.formats.topology;

import static java.util.Objects.requireNonNull;

import io.rdmasim.formats.Spelling;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.wire.Lid;
import io.rdmasim.sim.wire.LinkRate;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The devices and cables of a file that calls them by name: Graphviz, CSV, Slurm's and HPCC's. Building the topology
 * fills in what such files leave out, which is the devices' roles, the ports' numbers and the GUIDs.
 */
final class CableList {
    /** Room for the largest fat tree with each cable listed from both ends. */
    static final int MAX_CABLES = 300_000;

    /** The names that NVIDIA Air keeps for its management network and loose ends, and what lies inside a switch. */
    private static final Pattern OUT_OF_BAND = Pattern.compile("(?i)oob-.*|outbound|unconnected|.* Aggregation Node");

    private static final Pattern MANAGEMENT = Pattern.compile("(?i)(?<![a-z])(?:mgmt|management)(?![a-z])");
    private static final Pattern SPACE = Pattern.compile("[\\s\\p{Cntrl}]+");

    record Cable(
            int line,
            Device.Port a,
            Device.Port b,
            @Nullable LinkRate rate,
            long latency) {
        /** Makes the cable known to the devices at its ends. */
        void plugIn() {
            a.device.peers.put(a, b);
            b.device.peers.put(b, a);
        }
    }

    private final Reading reading;
    private final Dump dump;
    private final Map<String, Device> byLabel = new LinkedHashMap<>();
    private final Map<String, Device> byLowerCase = new HashMap<>();
    private final List<Cable> cables = new ArrayList<>();

    /** The id in the dump of each port's node. */
    private final Map<Device.Port, String> nodeIds = new HashMap<>();

    CableList(Reading reading) {
        this.reading = reading;
        dump = reading.newDump();
    }

    /** Describes a device whose role the format states. */
    static Map<Field, String> end(String label, Role role) {
        return Map.of(Field.DEVICE, label, Field.TYPE, role.name());
    }

    /** Tells whether a text is a device and a port in one, as {@code leaf1:swp1} is. */
    static boolean holdsPort(String text) {
        return text.matches("[^:;]+:[^;]+");
    }

    /** Splits the device of an end, which {@link #holdsPort}, into two fields. */
    static void splitPort(Map<Field, String> end) {
        String[] parts = end.getOrDefault(Field.DEVICE, "").split(":", 2);
        end.put(Field.DEVICE, parts[0]);
        end.put(Field.PORT, parts[1]);
    }

    /** Adds a device, or adds to what is known of it. */
    Device device(int line, Map<Field, String> fields) {
        String label = tidy(fields.getOrDefault(Field.DEVICE, ""));
        if (label.isEmpty()) {
            throw reading.error(line, "a device has no name");
        }
        Device device = byLabel.computeIfAbsent(label, unused -> newDevice(line, label));
        Role role = Role.ofType(fields.getOrDefault(Field.TYPE, ""));
        if (role != null && device.role != null && role != device.role) {
            throw reading.error(line, "'%s' has another type than on an earlier line".formatted(label));
        }
        device.role = role == null ? device.role : role;
        for (Field field : Field.OF_NODE) {
            String value = fields.get(field);
            if (value != null && !value.equals(device.fields.computeIfAbsent(field, unused -> value))) {
                throw reading.error(
                        line, "'%s' has another %s than on an earlier line".formatted(label, field.attribute()));
            }
        }
        return device;
    }

    /** Adds a cable and the devices at its ends. A null rate or a latency of 0 means that the file gives none. */
    void cable(int line, Map<Field, String> a, Map<Field, String> b, @Nullable LinkRate rate, long latency) {
        if (cables.size() == MAX_CABLES) {
            throw reading.error(line, "there are more cables than the limit of " + MAX_CABLES);
        }
        cables.add(new Cable(line, port(line, a), port(line, b), rate, latency));
    }

    Topology build() {
        Map<Device, Long> places = byLabel.values().stream()
                .collect(Collectors.toMap(
                        device -> device,
                        device -> device.fields.containsKey(Field.NODE_INDEX)
                                ? number(device, Field.NODE_INDEX)
                                : Long.MAX_VALUE));
        List<Device> all = byLabel.values().stream()
                .sorted(Comparator.comparingLong(device -> requireNonNull(places.get(device))))
                .toList();
        name(all);
        List<Device> devices = withoutOutOfBand(all);
        if (reading.switches().isGiven()) {
            devices.stream().filter(device -> device.role == null).forEach(device -> device.role = Role.HOST);
        }
        RoleGuess.settle(devices, reading);
        devices.stream()
                .flatMap(device -> ModularSwitch.divide(device, cables, reading).stream())
                .toList()
                .forEach(this::add);
        for (Cable cable : cables) {
            dump.add(lineOf(cable.line, cable.a, cable.b, cable.rate, cable.latency));
            dump.add(lineOf(cable.line, cable.b, cable.a, null, 0));
        }
        reportPorts(devices);
        Topology topology = dump.build();
        // topo writes an adapter of a machine as MACHINE/DEVICE, with the description that joined it.
        Optional<Device> joined = devices.stream()
                .filter(device -> device.role == Role.HOST
                        && device.fields.containsKey(Field.NODE_DESCRIPTION)
                        && device.label.contains("/"))
                .findFirst();
        return joined.isEmpty() ? topology : reading.at(joined.get().line, () -> JoinedAdapters.of(topology));
    }

    private Device newDevice(int line, String label) {
        if (byLabel.size() == Lid.MAX_UNICAST) {
            throw reading.error(
                    line, "there are more nodes than the %s that a subnet can have".formatted(Lid.MAX_UNICAST));
        }
        Device device = new Device(line, label);
        Device similar = byLowerCase.putIfAbsent(label.toLowerCase(Locale.ROOT), device);
        if (similar != null) {
            reading.warn(
                    line,
                    "'%s' differs only in case from '%s' on line %s; they are two nodes"
                            .formatted(label, similar.label, similar.line));
        }
        return device;
    }

    private Device.Port port(int line, Map<Field, String> fields) {
        Device.Port port = device(line, fields).port(tidy(fields.getOrDefault(Field.PORT, "")));
        if (Field.OF_PORT.stream().anyMatch(fields::containsKey)) {
            port.number =
                    reading.at(line, () -> Field.PORT_INDEX.numberIn(fields)).intValue();
            port.guid = reading.at(line, () -> Field.PORT_GUID.numberIn(fields));
            port.lid = reading.at(line, () -> Field.PORT_LID.numberIn(fields)).intValue();
        }
        if (port.number > Topology.MAX_PORTS) {
            throw reading.error(line, "a node has at most %s ports, not %s".formatted(Topology.MAX_PORTS, port.number));
        }
        return port;
    }

    /** Names the devices. A label that is a node description is shortened as in a dump, and any other is kept whole. */
    private static void name(List<Device> devices) {
        List<String> names = NodeNames.of(
                devices.stream()
                        .map(device -> device.isLabelledAsAdapter() || NodeNames.isOfManagedSwitch(device.label)
                                ? device.label
                                : NodeNames.clean(device.label))
                        .toList(),
                IntStream.range(0, devices.size()).mapToObj(Dump::madeUpGuid).toList());
        for (int index = 0; index < devices.size(); index++) {
            devices.get(index).name = names.get(index);
        }
    }

    /**
     * Applies the user's names of switches, and returns the devices that carry RDMA, each knowing its peers. Routes would
     * otherwise take the management switch, to which every node is cabled, for a shortcut.
     */
    private List<Device> withoutOutOfBand(List<Device> all) {
        for (Device device : all) {
            if (reading.switches().includes(device.name, device.label)) {
                device.role = Role.SWITCH;
            } else if (!device.fields.containsKey(Field.NODE_GUID) && isNamedAsOutOfBand(device)) {
                device.role = Role.OUT_OF_BAND;
            }
        }
        reading.switches().requireAllFound();
        Predicate<Cable> isOutOfBand =
                cable -> cable.a.device.role == Role.OUT_OF_BAND || cable.b.device.role == Role.OUT_OF_BAND;
        Set<Device> managed = cables.stream()
                .filter(isOutOfBand)
                .flatMap(cable -> Stream.of(cable.a.device, cable.b.device))
                .collect(Collectors.toSet());
        cables.removeIf(isOutOfBand);
        cables.forEach(Cable::plugIn);
        Predicate<Device> isLeftOut =
                device -> device.role == Role.OUT_OF_BAND || (device.peers.isEmpty() && managed.contains(device));
        List<String> leftOut =
                all.stream().filter(isLeftOut).map(device -> device.name).toList();
        if (!leftOut.isEmpty()) {
            reading.assume("left out %s (%s) as out of band, and every cable there"
                    .formatted(Reading.count(leftOut.size(), "node"), Spelling.sample(leftOut)));
        }
        return all.stream().filter(isLeftOut.negate()).toList();
    }

    /** A host such as mgmt1 may well use RDMA, so that word counts only in the name of a device with a switch's ports. */
    private static boolean isNamedAsOutOfBand(Device device) {
        return OUT_OF_BAND.matcher(device.label).matches()
                || (MANAGEMENT.matcher(device.label).find() && device.hasSwitchPort());
    }

    private void add(Device device) {
        if (reading.joinsAdapters() && device.isWholeMachine()) {
            addAdapters(device);
            return;
        }
        device.numberPorts();
        addNode(
                device,
                device.name,
                device.fields.getOrDefault(Field.NODE_DESCRIPTION, device.label).replace('\n', ' '),
                device.peers.keySet());
        if (device.role == Role.SWITCH) {
            dump.setSwitchLid(device.name, (int) number(device, Field.NODE_LID));
        }
    }

    /** Makes each port an adapter, with a description from which {@link JoinedAdapters} will join them. */
    private void addAdapters(Device device) {
        List<Device.Port> ports = device.sortedPorts();
        if (ports.isEmpty()) {
            addNode(device, device.name, device.name, ports);
        }

        for (int index = 0; index < ports.size(); index++) {
            Device.Port port = ports.get(index);
            String adapter = port.name.matches("\\d*") ? "hca" + index : NodeNames.clean(port.name);

            port.number = 1;
            addNode(device, device.name + "/" + adapter, device.name + " " + adapter, List.of(port));
        }
    }

    private void addNode(Device device, String name, String description, Collection<Device.Port> ports) {
        if (dump.has(name)) {
            throw reading.error(device.line, "two nodes would be named " + name);
        }
        long highest = ports.stream().mapToLong(port -> port.number).max().orElse(1);
        long guid = number(device, Field.NODE_GUID);
        dump.add(new Dump.NodeLine(
                device.line,
                name,
                device.role == Role.SWITCH,
                (int) Math.max(highest, number(device, Field.NODE_PORTS)),
                description,
                guid == 0 ? Dump.madeUpGuid(dump.size()) : guid));
        dump.setName(name, name);
        for (Device.Port port : ports) {
            nodeIds.put(port, name);
            if (!port.name.isEmpty() && !port.name.equals(String.valueOf(port.number))) {
                dump.setPortName(name, port.number, port.name);
            }
        }
    }

    private Dump.CableLine lineOf(int line, Device.Port own, Device.Port peer, @Nullable LinkRate rate, long latency) {
        return new Dump.CableLine(
                line,
                requireNonNull(nodeIds.get(own)),
                own.number,
                own.guid,
                own.lid,
                requireNonNull(nodeIds.get(peer)),
                peer.number,
                rate,
                latency);
    }

    private void reportPorts(List<Device> devices) {
        if (cables.stream().anyMatch(cable -> cable.a.name.isEmpty() || cable.b.name.isEmpty())) {
            reading.assume("numbered the ports that the file does not name in the order of its cables");
        }
        List<String> several = devices.stream()
                .filter(device -> device.isWholeMachine() && device.peers.size() > 1)
                .map(device -> device.name)
                .toList();
        if (!several.isEmpty() && !reading.joinsAdapters()) {
            reading.assumeUnless(
                    "adapters",
                    "took each host with several cables (%s) as one adapter, whose address is on its first port; with fabric.adapters: joined each port is an adapter"
                            .formatted(Spelling.sample(several)));
        }
    }

    private long number(Device device, Field field) {
        return reading.at(device.line, () -> field.numberIn(device.fields));
    }

    private static String tidy(String text) {
        return SPACE.matcher(Normalizer.normalize(TerminalText.withoutColours(text), Normalizer.Form.NFC))
                .replaceAll(" ")
                .strip();
    }
}
