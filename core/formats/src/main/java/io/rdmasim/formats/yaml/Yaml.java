package io.rdmasim.formats.yaml;

import io.rdmasim.formats.BadInputException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.resolver.ScalarResolver;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/** Reads YAML into settings, with aliases and merge keys expanded, and writes it back. */
public final class Yaml {
    private static final int MAX_DEPTH = 32;

    /** The parser's own limit. */
    private static final int MAX_CHARACTERS = 3 << 20;

    private static final int MAX_VALUES = 1_000_000;
    private static final Pattern BARE_RANGE = Pattern.compile("(?<=[\\s{\\[,])[\\w.-]+\\[\\d[\\d,-]*]");

    private static final List<String> NULLS = List.of("null", "~");

    /** Has every value written without quotes, except a text that would then be read back as null. */
    private static final class TextSchema extends FailsafeSchema {
        @Override
        public ScalarResolver getScalarResolver() {
            ScalarResolver usual = super.getScalarResolver();
            return (value, implicit) -> implicit && NULLS.contains(value) ? Tag.NULL : usual.resolve(value, implicit);
        }
    }

    private final IntFunction<String> placeOfLine;
    private final Consumer<BadInputException> repeatedKeys;
    private int values;

    private Yaml(IntFunction<String> placeOfLine, Consumer<BadInputException> repeatedKeys) {
        this.repeatedKeys = repeatedKeys;
        this.placeOfLine = placeOfLine;
    }

    public static Setting parse(String text, String fileName) {
        return parse(text, fileName, Yaml::refuse);
    }

    /** Parses a file. If a key is given twice, the first value counts and {@code repeatedKeys} gets an error. */
    public static Setting parse(String text, String fileName, Consumer<BadInputException> repeatedKeys) {
        if (text.length() > MAX_CHARACTERS) {
            throw new BadInputException(
                    fileName,
                    "longer than the limit of 3 million characters; ranges such as h[1-800], and 'every' for faults, make a scenario short");
        }
        return new Yaml(line -> fileName + ":" + line, repeatedKeys).read(text, "");
    }

    /** Parses a value from the command line, which is to stand at {@code path}. */
    public static Setting parseValue(String text, String place, String path) {
        return new Yaml(line -> place, Yaml::refuse).read(text, path);
    }

    public static String write(Setting root) {
        DumpSettings settings = DumpSettings.builder()
                .setSchema(new TextSchema())
                .setDefaultFlowStyle(FlowStyle.BLOCK)
                .build();
        return new Dump(settings).dumpToString(plain(root));
    }

    private Setting read(String text, String path) {
        try {
            LoadSettings settings = LoadSettings.builder()
                    .setMaxAliasesForCollections(MAX_VALUES)
                    .build();
            return new Compose(settings)
                    .composeString(text)
                    .map(node -> convert(node, line(node), path, 0))
                    .orElseGet(() -> Setting.of(placeOfLine.apply(1), path, ""));
        } catch (MarkedYamlEngineException e) {
            int line = e.getProblemMark().map(Mark::getLine).orElse(0);
            String opened = e.getContextMark()
                    .filter(mark -> mark.getLine() != line)
                    .map(mark -> " (" + e.getContext() + " from line " + (mark.getLine() + 1) + ")")
                    .orElse("");
            throw new BadInputException(
                    placeOfLine.apply(line + 1),
                    explain(
                            e.getProblem() + opened,
                            text.lines().skip(line).findFirst().orElse("")));
        } catch (YamlEngineException e) {
            throw new BadInputException(placeOfLine.apply(1), "not valid YAML: " + e.getMessage());
        } catch (StackOverflowError e) {
            throw new BadInputException(placeOfLine.apply(1), "nested more than " + MAX_DEPTH + " deep");
        }
    }

    private static String explain(String problem, String line) {
        Matcher range = BARE_RANGE.matcher(line);
        if (range.find() && problem.contains("got [")) {
            return "inside { } or [ ], YAML needs quotes around a range: write \"" + range.group() + "\"";
        }
        if (line.matches(" *\t.*")) {
            return "YAML is indented with spaces, and this line has a tab";
        }
        if (line.matches(".*:\\s+[>!].*\\d.*")) {
            return "YAML needs quotes around a value that starts with > or !, as in \">= 10\"";
        }
        return "not valid YAML: " + problem;
    }

    private Setting convert(Node node, int line, String path, int depth) {
        Setting blank = Setting.of(placeOfLine.apply(line), path, "");
        if (depth > MAX_DEPTH || ++values > MAX_VALUES) {
            throw new BadInputException(
                    blank.place(),
                    "nested more than %s deep, or more than %s values once aliases are expanded"
                            .formatted(MAX_DEPTH, MAX_VALUES));
        }
        if (node instanceof SequenceNode sequence) {
            List<Setting> items = new ArrayList<>();
            sequence.getValue()
                    .forEach(item -> items.add(
                            convert(item, line(item), blank.pathTo(String.valueOf(items.size())), depth + 1)));
            return new Setting(blank.place(), path, new Setting.Items(items));
        }
        if (node instanceof MappingNode mapping) {
            return new Setting(blank.place(), path, new Setting.Entries(entries(mapping, blank, depth)));
        }
        ScalarNode scalar = (ScalarNode) node;
        boolean isNull = scalar.isPlain() && NULLS.contains(scalar.getValue());
        return isNull ? blank : Setting.of(blank.place(), path, scalar.getValue());
    }

    private Map<String, Setting> entries(MappingNode mapping, Setting parent, int depth) {
        Map<String, Setting> entries = new LinkedHashMap<>();
        List<Setting> merged = new ArrayList<>();
        for (NodeTuple entry : mapping.getValue()) {
            int line = line(entry.getKeyNode());
            String key =
                    convert(entry.getKeyNode(), line, parent.path(), depth + 1).text();
            if (key.equals("<<")) {
                merged.addAll(convert(entry.getValueNode(), line, parent.path(), depth + 1)
                        .items());
                continue;
            }
            Setting value = convert(entry.getValueNode(), line, parent.pathTo(key), depth + 1);
            Setting earlier = entries.putIfAbsent(key, value);
            if (earlier != null) {
                repeatedKeys.accept(value.error("given twice; the first is at " + earlier.place()));
            }
        }
        merged.forEach(defaults -> defaults.entries().forEach(entries::putIfAbsent));
        return entries;
    }

    private static void refuse(BadInputException error) {
        throw error;
    }

    private static int line(Node node) {
        return node.getStartMark().map(Mark::getLine).orElse(0) + 1;
    }

    private static Object plain(Setting setting) {
        if (setting.content() instanceof Setting.Text scalar) {
            return scalar.text();
        }
        if (setting.content() instanceof Setting.Items list) {
            return list.items().stream().map(Yaml::plain).toList();
        }
        Map<String, Object> entries = new LinkedHashMap<>();
        setting.entries().forEach((key, value) -> entries.put(key, plain(value)));
        return entries;
    }
}
