package io.rdmasim.runner.cli;

import io.rdmasim.formats.scenario.AppClasses;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Where the classes of a scenario's own apps are. */
final class ClasspathOption {
    private static final String OPTION = "--classpath";

    @CommandLine.Option(
            names = OPTION,
            paramLabel = "PATH",
            description =
                    "Jars and folders with your own apps, as for java -cp (default $" + AppClasses.VARIABLE + ").")
    private @Nullable String classpath;

    AppClasses open() {
        return AppClasses.of(text(), classpath != null ? OPTION : AppClasses.VARIABLE);
    }

    /**
     * Returns the checked class path for services. {@code folder/*} is not expanded, so that they find jars that are
     * added later.
     */
    String forServices() {
        AppClasses unused = open();
        return text();
    }

    List<String> asArguments() {
        return classpath == null ? List.of() : List.of(OPTION, classpath);
    }

    private String text() {
        return classpath != null ? classpath : System.getenv().getOrDefault(AppClasses.VARIABLE, "");
    }
}
