package io.rdmasim.sim.scenario.app;

import io.rdmasim.sim.fabric.Topology.NodeSpec;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * Which servers each client takes. They are dealt out in turn, so no server has more than one client above another. A
 * client that is dealt its own host trades that for another server, and keeps it only if it takes all of them.
 */
public final class ServerChoice {
    private final List<NodeSpec> clients;
    private final List<NodeSpec> servers;
    private final int fanout;

    /** By client, the places in {@code servers} of those that it takes. Only clients that have traded are here. */
    private final Map<Integer, List<Integer>> traded = new TreeMap<>();

    public ServerChoice(List<NodeSpec> clients, List<NodeSpec> servers, int fanout) {
        this.clients = clients;
        this.servers = servers;
        this.fanout = fanout;
        for (int client = 0; client < clients.size() && fanout < servers.size(); client++) {
            for (int server : taken(client)) {
                if (isOwn(client, server)) {
                    giveAway(client, server);
                }
            }
        }
    }

    /** The names of the servers of the client at this place. */
    List<String> of(int client) {
        return serversOf(client).stream().map(NodeSpec::name).toList();
    }

    public List<NodeSpec> serversOf(int client) {
        return taken(client).stream().map(servers::get).toList();
    }

    /** Replaces a client's own host. A trade with another client keeps every server's load. If no client can trade, it takes the next server that it lacks. */
    private void giveAway(int client, int own) {
        BitSet held = new BitSet();
        taken(client).forEach(held::set);
        for (int step = 1; step < clients.size(); step++) {
            int other = (client + step) % clients.size();
            List<Integer> theirs = taken(other);
            Optional<Integer> wanted =
                    theirs.stream().filter(server -> !held.get(server)).findFirst();
            if (wanted.isPresent() && !theirs.contains(own)) {
                replace(client, own, wanted.get());
                replace(other, wanted.get(), own);
                return;
            }
        }
        int next = held.nextClearBit(own);
        replace(client, own, next < servers.size() ? next : held.nextClearBit(0));
    }

    private void replace(int client, int server, int instead) {
        traded.put(
                client,
                taken(client).stream()
                        .map(each -> each == server ? instead : each)
                        .toList());
    }

    private List<Integer> taken(int client) {
        List<Integer> afterTrading = traded.get(client);
        long first = (long) client * fanout;
        return afterTrading != null
                ? afterTrading
                : LongStream.range(first, first + fanout)
                        .mapToObj(turn -> (int) (turn % servers.size()))
                        .toList();
    }

    private boolean isOwn(int client, int server) {
        return clients.get(client).machineName().equals(servers.get(server).machineName());
    }
}
