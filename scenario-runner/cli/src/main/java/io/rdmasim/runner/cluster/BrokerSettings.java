package io.rdmasim.runner.cluster;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/**
 * The local broker's configuration. docker-compose.yml has the same settings, except for the addresses and the folder.
 */
final class BrokerSettings {
    private BrokerSettings() {}

    static void write(Path file, Path data, int port, int controllerPort) throws IOException {
        String clients = "HOST://" + Ports.LOOPBACK + ":" + port;
        String controller = Ports.LOOPBACK + ":" + controllerPort;
        Properties settings = new Properties();
        settings.put("process.roles", "broker,controller");
        settings.put("node.id", "1");
        settings.put("controller.listener.names", "CONTROLLER");
        settings.put("offsets.topic.replication.factor", "1");
        settings.put("offsets.topic.num.partitions", "1");
        settings.put("auto.create.topics.enable", "false");
        settings.put("group.initial.rebalance.delay.ms", "0");
        settings.put("log.dirs", data.toAbsolutePath().toString());
        settings.put("listeners", clients + ",CONTROLLER://" + controller);
        settings.put("advertised.listeners", clients);
        settings.put("listener.security.protocol.map", "HOST:PLAINTEXT,CONTROLLER:PLAINTEXT");
        settings.put("inter.broker.listener.name", "HOST");
        settings.put("controller.quorum.voters", "1@" + controller);
        try (Writer out = Files.newBufferedWriter(file)) {
            settings.store(out, "Written anew by each start of the cluster");
        }
    }
}
