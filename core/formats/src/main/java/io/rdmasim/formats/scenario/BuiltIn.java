package io.rdmasim.formats.scenario;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.formats.yaml.Section;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import java.util.List;
import java.util.NavigableMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** A kind of app that comes with the simulator. */
record BuiltIn(List<String> keys, Reader reader) implements AppReader.Kind {
    interface Reader {
        NavigableMap<Integer, Function<AppContext, App>> read(Section app, String name, List<NodeSpec> hosts);
    }

    /** One whose hosts each have one server, which the app starts itself. */
    static BuiltIn paired(Reader reader, String... keys) {
        return new BuiltIn(
                Stream.concat(Stream.of("port", "to", "pattern", "size"), Stream.of(keys))
                        .toList(),
                reader);
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> read(Section app, String name, List<NodeSpec> hosts) {
        return reader.read(app, name, hosts);
    }
}
