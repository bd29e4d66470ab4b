package io.rdmasim.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final String MODEL = "io.rdmasim.sim..";
    private static final List<String> LAYERS = List.of(
            "keys",
            "engine",
            "wire",
            "event",
            "observe",
            "fabric",
            "host",
            "linux",
            "subnet",
            "ulp",
            "apps",
            "scenario");
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.rdmasim");

    @Test
    void eachLayerOfTheModelUsesOnlyThoseBelowIt() {
        classes()
                .that()
                .resideInAPackage(MODEL)
                .should()
                .resideInAnyPackage(packages(LAYERS))
                .check(CODE);
        for (int i = 0; i < LAYERS.size() - 1; i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(LAYERS.subList(i, i + 1)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(LAYERS.subList(i + 1, LAYERS.size())))
                    .check(CODE);
        }
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("io.rdmasim.(**)").should().beFreeOfCycles().check(CODE);
    }

    @Test
    void appsUseOnlyTheApi() {
        noClasses()
                .that()
                .resideInAPackage("io.rdmasim.sim.apps")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages(
                        LAYERS.stream().filter(layer -> !layer.equals("apps")).toList()))
                .check(CODE);
    }

    /** So no files, sockets, threads, Kafka or java.time. */
    @Test
    void theModelUsesOnlyPlainLibraries() {
        classes()
                .that()
                .resideInAnyPackage(MODEL, "io.rdmasim.api")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(
                        MODEL,
                        "io.rdmasim.api",
                        "",
                        "java.lang",
                        "java.lang.annotation",
                        "java.lang.invoke",
                        "java.lang.reflect",
                        "java.lang.runtime",
                        "java.math",
                        "java.nio",
                        "java.nio.charset",
                        "java.util",
                        "java.util.function",
                        "java.util.random",
                        "java.util.regex",
                        "java.util.stream",
                        "java.util.zip",
                        "org.agrona.collections",
                        "org.HdrHistogram",
                        "org.jspecify.annotations")
                .check(CODE);
    }

    @Test
    void theModelHasNoClockUnseededRandomnessOrHashOrder() {
        Pattern banned = Pattern.compile(String.join(
                "|",
                "java\\.lang\\.(Thread|Runtime|ProcessBuilder)\\..*",
                "java\\.lang\\.System\\.(?!arraycopy).*",
                "java\\.lang\\.Math\\.(random|pow|exp|expm1|log|log10|log1p|cbrt|hypot|a?(sin|cos|tan)h?)\\(.*",
                "java\\.util\\.(Random|UUID|Date|Timer|HashMap|HashSet|IdentityHashMap|WeakHashMap)\\..*",
                "java\\.util\\.SplittableRandom\\.<init>\\(\\)",
                "java\\.util\\.random\\.RandomGenerator(Factory)?\\.(of|getDefault|create)\\(.*",
                "java\\.util\\.(Set|Map)\\.(of|ofEntries|copyOf)\\(.*",
                "java\\.util\\.Collections\\.shuffle\\(java\\.util\\.List\\)",
                "java\\.util\\.stream\\.Collectors\\.(toSet|toMap|groupingBy|toUnmodifiable(Set|Map))\\(.*",
                ".*\\.(parallel|parallelStream|hashCode)\\(\\)"));
        noClasses()
                .that()
                .resideInAPackage(MODEL)
                .should()
                .accessTargetWhere(DescribedPredicate.describe(
                        "it can differ between runs",
                        access ->
                                banned.matcher(access.getTarget().getFullName()).matches()))
                .check(CODE);
    }

    @Test
    void theModelHasNoStaticState() {
        fields().that()
                .areDeclaredInClassesThat()
                .resideInAPackage(MODEL)
                .and()
                .areStatic()
                .should()
                .haveModifier(JavaModifier.FINAL)
                .check(CODE);
    }

    private static String[] packages(List<String> layers) {
        return layers.stream().map(layer -> "io.rdmasim.sim." + layer + "..").toArray(String[]::new);
    }
}
