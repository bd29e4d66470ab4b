package io.rdmasim.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Javadoc is the reference for those who write apps, so no public method may lack it. */
class JavadocTest {
    private static final Path CHECKOUT = Path.of(System.getProperty("rdmasim.checkout"));

    @ParameterizedTest
    @ValueSource(strings = {"core/api/src/main/java/io/rdmasim/api", "core/local/src/main/java/io/rdmasim/testing"})
    void everyPublicMethodHasIt(String folder) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, UTF_8);
                Stream<Path> sources = Files.list(CHECKOUT.resolve(folder))) {
            JavacTask task = (JavacTask) compiler.getTask(
                    null, files, null, null, null, files.getJavaFileObjectsFromPaths(sources.toList()));
            PublicMethods methods = new PublicMethods(Trees.instance(task));
            for (CompilationUnitTree unit : task.parse()) {
                methods.scan(unit, null);
            }

            assertThat(methods.seen).isPositive();
            assertThat(methods.undocumented).isEmpty();
        }
    }

    private static final class PublicMethods extends TreePathScanner<Void, Void> {
        final List<String> undocumented = new ArrayList<>();
        int seen;
        private final Trees trees;

        PublicMethods(Trees trees) {
            this.trees = trees;
        }

        @Override
        public Void visitMethod(MethodTree method, Void unused) {
            ClassTree owner = (ClassTree) getCurrentPath().getParentPath().getLeaf();
            if (owner.getKind() == Tree.Kind.INTERFACE
                    || method.getModifiers().getFlags().contains(Modifier.PUBLIC)) {
                seen++;
                if (trees.getDocComment(getCurrentPath()) == null) {
                    undocumented.add(owner.getSimpleName() + "." + method.getName());
                }
            }
            return null;
        }
    }
}
