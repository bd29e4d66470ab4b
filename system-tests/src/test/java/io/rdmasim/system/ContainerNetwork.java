package io.rdmasim.system;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A network like a Compose project's: a network namespace for each container, a bridge between them, and a name server
 * that gives the addresses of all of a service's replicas. It has no route to any other network.
 */
final class ContainerNetwork {
    /** The namespace that holds the bridge and the name server. */
    private static final String GATEWAY = "gateway";

    /** RFC 5737 reserves this subnet for examples. */
    private static final String SUBNET = "192.0.2.";

    static final String NAME_SERVER = SUBNET + 1;

    private final Sandbox sandbox;

    /** {@code services} gives each host's service. */
    ContainerNetwork(Sandbox sandbox, Map<String, String> services) throws IOException, InterruptedException {
        this.sandbox = sandbox;
        addHost(GATEWAY);
        ip(GATEWAY, "link add bridge0 type bridge");
        bringUp(GATEWAY, "bridge0", NAME_SERVER);

        List<String> dnsmasq = new ArrayList<>(
                List.of("dnsmasq", "--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts"));
        int number = 1;
        for (String host : services.keySet()) {
            String address = SUBNET + ++number;
            addHost(host);
            ip(GATEWAY, "link add veth" + number + " up master bridge0 type veth peer eth0 netns " + host);
            bringUp(host, "eth0", address);
            dnsmasq.add("--host-record=" + services.get(host) + "," + host + "," + address);
        }
        dnsmasq.add("--local=/#/");
        start(GATEWAY, dnsmasq);
    }

    Product.Running start(String host, List<?> words) throws IOException {
        return sandbox.start(Stream.concat(Stream.of("nsenter", "--net=/run/netns/" + host), words.stream())
                .toList());
    }

    private void addHost(String host) throws IOException, InterruptedException {
        sandbox.run("ip", "netns", "add", host);
        ip(host, "link set lo up");
    }

    private void bringUp(String host, String device, String address) throws IOException, InterruptedException {
        ip(host, "address add " + address + "/24 dev " + device);
        ip(host, "link set " + device + " up");
    }

    private void ip(String host, String command) throws IOException, InterruptedException {
        sandbox.run((Object[]) ("ip -netns " + host + " " + command).split(" ", -1));
    }
}
