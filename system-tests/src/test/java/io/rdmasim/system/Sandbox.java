package io.rdmasim.system;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/**
 * A mount namespace and a process namespace for a test's commands. Their mounts, processes and named network namespaces
 * all end when it is closed, or when the test's JVM dies.
 */
final class Sandbox {
    /** The namespaces' first process, which lives until its input is closed. */
    private final Product.Running init;

    private final List<String> variables;
    private final List<Product.Running> started = new ArrayList<>();

    /** Every command gets the variables, each NAME=VALUE. */
    Sandbox(String... variables) throws Exception {
        this.variables = List.of(variables);
        init = Product.startCommand(
                "unshare",
                "--mount-proc",
                "--pid",
                "--fork",
                "sh",
                "-c",
                "mkdir -p /run/netns && mount -t tmpfs tmpfs /run/netns && echo ready && exec cat");
        Product.await(
                "the namespaces exist",
                () -> Files.size(init.out()) > 0 || !init.process().isAlive());
    }

    static boolean isPossible() throws InterruptedException {
        return Product.succeeds("unshare", "--mount", "--net", "true");
    }

    /** Runs a command that must succeed, and returns its output. */
    String run(Object... words) throws IOException, InterruptedException {
        return start(List.of(words)).await().expect(0).out().strip();
    }

    Product.Running start(List<?> words) throws IOException {
        String namespaces = "/proc/" + init.process().pid() + "/ns/";
        List<Object> command = new ArrayList<>(
                List.of("nsenter", "--mount=" + namespaces + "mnt", "--pid=" + namespaces + "pid_for_children", "env"));
        command.addAll(variables);
        command.addAll(words);
        Product.Running running = Product.startCommand(command.toArray());
        started.add(running);
        return running;
    }

    void close() throws IOException, InterruptedException {
        init.process().getOutputStream().close();
        init.await().expect(0);
        for (Product.Running command : started) {
            Files.deleteIfExists(command.out());
            Files.deleteIfExists(command.err());
        }
    }
}
