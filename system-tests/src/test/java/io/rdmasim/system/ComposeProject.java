package io.rdmasim.system;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Does with buildah, and without an engine, what Compose would do with the services that {@code docker compose config}
 * gives. A service's containers are named as Compose names them: node-service-1, node-service-2.
 */
final class ComposeProject {
    private static final Path MAVEN_HOME = Path.of(System.getProperty("user.home"), ".m2");

    private final Path checkout;
    private final Path scratch;
    private final JsonNode services;
    private final Sandbox sandbox;
    private final ContainerNetwork network;

    /** The service of each container. */
    private final Map<String, String> containers = new LinkedHashMap<>();

    /** The image that each {@code build} section gave. */
    private final Map<JsonNode, String> images = new HashMap<>();

    ComposeProject(Path checkout, Map<String, String> variables, Path scratch) throws Exception {
        this.checkout = checkout;
        this.scratch = scratch;
        services = ComposeFile.services(checkout, variables);
        Path storage = Files.writeString(
                scratch.resolve("storage.conf"), """
                [storage]
                driver = "overlay"
                graphroot = "%s"
                runroot = "%s"
                """.formatted(scratch.resolve("images"), scratch.resolve("state")));
        sandbox = new Sandbox("BUILDAH_ISOLATION=chroot", "CONTAINERS_STORAGE_CONF=" + storage, "TMPDIR=" + scratch);
        for (Map.Entry<String, JsonNode> service : services.properties()) {
            for (int i = 1; i <= service.getValue().at("/deploy/replicas").asInt(1); i++) {
                containers.put(service.getKey() + "-" + i, service.getKey());
            }
        }
        network = new ContainerNetwork(sandbox, containers);
    }

    /** Builds every image, over stand-ins for the base images. */
    void build() throws IOException, InterruptedException {
        List<Object> standIns = new ArrayList<>(List.of(
                Product.CHECKOUT.resolve("system-tests/src/test/sh/stand-ins"), System.getProperty("java.home")));
        standIns.addAll(baseImages(checkout.resolve("deploy/Dockerfile")));
        standIns.addAll(baseImages(checkout.resolve("deploy/monitoring/Dockerfile")));
        sandbox.run(standIns.toArray());
        for (JsonNode build : services.findValues("build")) {
            if (!images.containsKey(build)) {
                images.put(build, build(build, "built-" + images.size()));
            }
        }
    }

    static List<String> baseImages(Path dockerfile) throws IOException {
        return Pattern.compile("(?m)^FROM (\\S+)")
                .matcher(Files.readString(dockerfile))
                .results()
                .map(from -> from.group(1))
                .toList();
    }

    /** Starts every replica of a service, and returns them by name. */
    Map<String, Product.Running> up(String service) throws IOException, InterruptedException {
        Map<String, Product.Running> replicas = new LinkedHashMap<>();
        for (String name : containers.keySet()) {
            if (containers.get(name).equals(service)) {
                replicas.put(name, start(name, withDefault(service, "command", "Cmd")));
            }
        }
        return replicas;
    }

    /** Kafka's own image is not at hand, so the broker in rdmasim's image runs with the settings meant for it. */
    void upKafka() throws IOException, InterruptedException {
        String settings = services.at("/kafka/environment").properties().stream()
                .map(variable -> variable.getKey()
                                .substring("KAFKA_".length())
                                .toLowerCase(Locale.ROOT)
                                .replace('_', '.')
                        + "=" + variable.getValue().asText())
                .collect(Collectors.joining("\n"));
        Path file = Files.writeString(scratch.resolve("kafka.properties"), settings);
        start(
                "kafka-1",
                image("cli"),
                List.of("--user=0", "--volume=" + file + ":/kafka.properties"),
                List.of("rdmasim-service", "kafka", "/kafka.properties"));
    }

    /** As {@code docker compose run SERVICE ARGUMENT...}. */
    Product.Result run(String service, String... arguments) throws IOException, InterruptedException {
        return start(service + "-1", List.of(arguments)).await();
    }

    /** Runs a command in a new container that has the address, user, variables and mounts of the one named. */
    Product.Result beside(String container, List<String> command) throws IOException, InterruptedException {
        String service = containers.get(container);
        return start(container, image(service), options(service), command).await();
    }

    /** Runs a command in a new container of a service, under a seccomp profile. Docker allows more open files than buildah. */
    Product.Result runUnder(Path profile, String service, String... command) throws IOException, InterruptedException {
        List<String> creation = List.of("--security-opt=seccomp=" + profile, "--ulimit=nofile=4096:4096");
        return start(service + "-1", image(service), creation, options(service), List.of(command))
                .await();
    }

    Product.Result checkHealth(String container) throws IOException, InterruptedException {
        List<String> test = words(services.required(containers.get(container)).at("/healthcheck/test"));
        return beside(container, test.subList(1, test.size()));
    }

    /** Makes a request to a container's port, as a published port would pass it on. */
    Product.Result curl(String container, int port, String route, String... options)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("curl", "--silent", "--show-error", "--fail", "--noproxy", "*"));
        command.addAll(List.of(options));
        command.add("http://127.0.0.1:" + port + route);
        return network.start(container, command).await();
    }

    void down() throws IOException, InterruptedException {
        sandbox.close();
        // JUnit would warn about each absolute link in the images.
        Product.command("rm", "-r", "--one-file-system", scratch).expect(0);
    }

    private String build(JsonNode build, String image) throws IOException, InterruptedException {
        Path context = Path.of(build.required("context").asText());
        List<Object> command = new ArrayList<>(List.of(
                "buildah",
                "build",
                "--pull-never",
                "--tag=" + image,
                "--file=" + context.resolve(build.required("dockerfile").asText()),
                "--target=" + build.path("target").asText(),
                "--volume=" + System.getProperty("localRepository", MAVEN_HOME + "/repository") + ":/repository"));
        if (Files.exists(MAVEN_HOME.resolve("settings.xml"))) {
            command.add("--volume=" + MAVEN_HOME + "/settings.xml:/opt/maven/conf/settings.xml:ro");
        }
        command.add(context);
        sandbox.run(command.toArray());
        return image;
    }

    private Product.Running start(String container, List<String> arguments) throws IOException, InterruptedException {
        String service = containers.get(container);
        List<String> command = new ArrayList<>(withDefault(service, "entrypoint", "Entrypoint"));
        command.addAll(arguments);
        return start(container, image(service), options(service), command);
    }

    private Product.Running start(String host, String image, List<String> options, List<String> command)
            throws IOException, InterruptedException {
        return start(host, image, List.of(), options, command);
    }

    /** {@code creation} holds the options that buildah takes only when it makes the container. */
    private Product.Running start(
            String host, String image, List<String> creation, List<String> options, List<String> command)
            throws IOException, InterruptedException {
        String container = sandbox.run(Stream.of(
                        List.of(
                                "buildah",
                                "from",
                                "--pull-never",
                                "--dns=" + ContainerNetwork.NAME_SERVER,
                                "--dns-search=."),
                        creation,
                        List.of(image))
                .flatMap(List::stream)
                .toArray());
        return network.start(
                host,
                Stream.of(List.of("buildah", "run", "--hostname=" + host), options, List.of("--", container), command)
                        .flatMap(List::stream)
                        .toList());
    }

    private List<String> options(String name) {
        JsonNode service = services.required(name);
        List<String> options = new ArrayList<>();
        if (service.has("user")) {
            options.add("--user=" + service.required("user").asText());
        }
        for (Map.Entry<String, JsonNode> variable : service.path("environment").properties()) {
            options.add("--env=" + variable.getKey() + "=" + variable.getValue().asText());
        }
        for (JsonNode volume : service.path("volumes")) {
            options.add("--volume=%s:%s:%s"
                    .formatted(
                            volume.required("source").asText(),
                            volume.required("target").asText(),
                            volume.path("read_only").asBoolean() ? "ro" : "rw"));
        }
        return options;
    }

    /** A service's command or entry point, or its image's if it has none. */
    private List<String> withDefault(String service, String key, String imageKey)
            throws IOException, InterruptedException {
        JsonNode own = services.required(service).path(key);
        return words(
                own.isArray()
                        ? own
                        : new ObjectMapper()
                                .readTree(sandbox.run("buildah", "inspect", "--type=image", image(service)))
                                .at("/OCIv1/config/" + imageKey));
    }

    private String image(String service) {
        return images.get(services.required(service).required("build"));
    }

    private static List<String> words(JsonNode array) {
        return array.valueStream().map(JsonNode::asText).toList();
    }
}
