package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.apps.Pairing;
import io.rdmasim.sim.engine.RandomStreams;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** Decides who talks to whom in the built-in apps. Each method gives the programs by host. */
public final class Placements {
    private Placements() {}

    public static NavigableMap<Integer, Function<AppContext, App>> each(
            List<NodeSpec> hosts, Function<AppContext, App> program) {
        NavigableMap<Integer, Function<AppContext, App>> programs = new TreeMap<>();
        hosts.forEach(host -> programs.put(host.id(), program));
        return programs;
    }

    /** Each machine runs one program, which is given all of that machine's adapters. */
    static NavigableMap<Integer, Function<AppContext, App>> eachMachine(
            List<List<NodeSpec>> machines, BiFunction<AppContext, List<NodeSpec>, App> app) {
        NavigableMap<Integer, Function<AppContext, App>> programs = new TreeMap<>();
        machines.forEach(adapters -> programs.put(adapters.get(0).id(), process -> app.apply(process, adapters)));
        return programs;
    }

    /** Each client gets the servers that {@link ServerChoice} gives it. */
    public static NavigableMap<Integer, Function<AppContext, App>> clients(
            List<NodeSpec> hosts, List<NodeSpec> servers, int fanout, BiFunction<AppContext, List<String>, App> app) {
        NavigableMap<Integer, Function<AppContext, App>> programs = new TreeMap<>();
        ServerChoice choice = new ServerChoice(hosts, servers, fanout);
        for (int i = 0; i < hosts.size(); i++) {
            int client = i;
            programs.put(hosts.get(client).id(), process -> app.apply(process, choice.of(client)));
        }
        return programs;
    }

    /** Each client connects to the one server that {@link ServerChoice} gives it. */
    public static NavigableMap<Integer, Function<AppContext, App>> pairs(
            List<NodeSpec> clients,
            List<NodeSpec> servers,
            boolean startServers,
            BiFunction<AppContext, Pairing, App> app) {
        NavigableMap<Integer, Function<AppContext, App>> programs =
                each(startServers ? servers : List.of(), process -> app.apply(process, new Pairing(null, true)));
        ServerChoice choice = new ServerChoice(clients, servers, 1);
        for (int i = 0; i < clients.size(); i++) {
            int client = clients.get(i).id();
            Pairing pairing = new Pairing(choice.of(i).get(0), programs.containsKey(client));
            programs.put(client, process -> app.apply(process, pairing));
        }
        return programs;
    }

    /** A random order in which no host keeps its place: Sattolo's shuffle. */
    public static List<NodeSpec> permutation(List<NodeSpec> hosts, long seed, String appName) {
        RandomGenerator random = RandomStreams.of(seed, RandomStreams.SCENARIO, "permutation-" + appName);
        List<NodeSpec> order = new ArrayList<>(hosts);
        for (int i = order.size() - 1; i > 0; i--) {
            Collections.swap(order, i, random.nextInt(i));
        }
        return order;
    }
}
