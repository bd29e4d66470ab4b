package io.rdmasim.broker;

import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.properties.MetaPropertiesEnsemble;
import org.apache.kafka.metadata.storage.Formatter;

/** Runs one Apache Kafka node from a properties file. Kafka's server classes are not a public API; only this one uses them. */
public final class Broker {
    private Broker() {}

    public static void main(String[] args) throws Exception {
        Properties settings = new Properties();
        try (Reader file = Files.newBufferedReader(Path.of(args[0]))) {
            settings.load(file);
        }
        formatIfNew(settings);
        KafkaRaftServer server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
        Runtime.getRuntime().addShutdownHook(new Thread(server::shutdown, "broker-shutdown"));
        try {
            server.startup();
        } catch (RuntimeException e) {
            System.err.println("error: the broker cannot start: " + e);
            // Its threads would keep the process alive, and the hook would wait for them.
            Runtime.getRuntime().halt(1);
        }
        server.awaitShutdown();
    }

    private static void formatIfNew(Properties settings) throws Exception {
        String folder = settings.getProperty("log.dirs");
        if (!Files.exists(Path.of(folder, MetaPropertiesEnsemble.META_PROPERTIES_NAME))) {
            new Formatter()
                    .setPrintStream(System.err)
                    .setNodeId(Integer.parseInt(settings.getProperty("node.id")))
                    .setClusterId(Uuid.randomUuid().toString())
                    .setDirectories(List.of(folder))
                    .setMetadataLogDirectory(folder)
                    .setControllerListenerName(settings.getProperty("controller.listener.names"))
                    .run();
        }
    }
}
