package parallax.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import parallax.model.ModelGraph;
import parallax.model.Site;

/** A model's graph, drawn in layers from its priors down to its data. */
public final class ModelDiagram extends Figure {
    private static final int MAX_SITES = 80;
    private static final int MAX_LINE_LENGTH = 34;
    private static final int CHARACTER_WIDTH = 7;
    private static final int HEIGHT = 58;
    private static final int LAYER_HEIGHT = 104;
    private static final int SPACING = 16;

    /** A site, or a dummy vertex where an arrow crosses a layer, which keeps that arrow clear of the sites there. */
    private static final class Vertex {
        private final ModelGraph.@Nullable Node node;
        private final int layer;
        private final int width;
        private final List<Vertex> above = new ArrayList<>();
        private final List<Vertex> below = new ArrayList<>();
        private double x;

        Vertex(ModelGraph.@Nullable Node node, int layer) {
            this.node = node;
            this.layer = layer;
            int characterCount = node == null
                    ? 0
                    : Math.max(
                            node.site().name().length() * 8 / 7,
                            Math.max(node.role().length(), node.plate().length() * 6 / 7));
            width = node == null ? 0 : CHARACTER_WIDTH * Math.min(characterCount, MAX_LINE_LENGTH + 4) + 30;
        }

        int top() {
            return 2 + layer * LAYER_HEIGHT;
        }
    }

    private final ModelGraph graph;

    private ModelDiagram(String title, ModelGraph graph) {
        super(title);
        this.graph = graph;
    }

    /** The diagram of a graph. One of over 80 sites is left out, with a note. */
    public static ModelDiagram of(String title, ModelGraph graph) {
        return new ModelDiagram(title, graph);
    }

    @Override
    void write(Html html) {
        if (graph.nodes().size() > MAX_SITES) {
            html.element(
                    "p",
                    graph.nodes().size()
                            + " sites are too many to draw here. Graphviz can draw model.graph().toDot().");
            return;
        }
        List<List<Vertex>> layers = assignLayers();
        int width = assignCoordinates(layers);
        int height = Math.max(0, layers.size() - 1) * LAYER_HEIGHT + HEIGHT + 4;
        html.markup("<div class=\"diagram\"><svg viewBox=\"0 0 " + width + " " + height + "\" style=\"max-width:"
                + width + "px;min-width:" + width * 3 / 5 + "px\">");
        for (List<Vertex> layer : layers) {
            for (Vertex vertex : layer) {
                write(html, vertex);
            }
        }
        html.markup("</svg></div>\n");
    }

    /** Each site lies just above its highest child, which keeps most arrows short. */
    private List<List<Vertex>> assignLayers() {
        List<ModelGraph.Node> nodes = graph.nodes();
        int[] heights = new int[nodes.size()];
        for (int i = nodes.size() - 1; i >= 0; i--) {
            for (int parent : nodes.get(i).parents()) {
                heights[parent] = Math.max(heights[parent], heights[i] + 1);
            }
        }
        List<List<Vertex>> layers = new ArrayList<>();
        for (int layer = Arrays.stream(heights).max().orElse(-1); layer >= 0; layer--) {
            layers.add(new ArrayList<>());
        }
        Vertex[] vertices = new Vertex[nodes.size()];
        for (int i = 0; i < vertices.length; i++) {
            int layer = layers.size() - 1 - heights[i];
            List<Integer> parents = nodes.get(i).parents();
            if (heights[i] == 0 && !parents.isEmpty() && !(nodes.get(i).site() instanceof Site.Observed)) {
                layer = 1
                        + parents.stream()
                                .mapToInt(parent -> vertices[parent].layer)
                                .max()
                                .orElseThrow();
            }
            vertices[i] = new Vertex(nodes.get(i), layer);
            layers.get(layer).add(vertices[i]);
            for (int parent : parents) {
                connect(vertices[parent], vertices[i], layers);
            }
        }
        return layers;
    }

    private static void connect(Vertex parent, Vertex child, List<List<Vertex>> layers) {
        for (Vertex from = parent; from != child; ) {
            Vertex to = from.layer + 1 == child.layer ? child : new Vertex(null, from.layer + 1);
            if (to != child) {
                layers.get(to.layer).add(to);
            }
            from.below.add(to);
            to.above.add(from);
            from = to;
        }
    }

    /** Sweeps up and down, moving each vertex towards its neighbours. Returns the width. */
    private static int assignCoordinates(List<List<Vertex>> layers) {
        layers.forEach(ModelDiagram::removeOverlaps);
        for (int sweep = 0; sweep < 5; sweep++) {
            boolean up = sweep % 2 == 0;
            for (int i = 1; i < layers.size(); i++) {
                List<Vertex> layer = layers.get(up ? layers.size() - 1 - i : i);
                for (Vertex vertex : layer) {
                    vertex.x = (up ? vertex.below : vertex.above)
                            .stream().mapToDouble(other -> other.x).average().orElse(vertex.x);
                }
                removeOverlaps(layer);
            }
        }
        List<Vertex> all = layers.stream().flatMap(List::stream).toList();
        double left = all.stream()
                        .mapToDouble(vertex -> vertex.x - vertex.width / 2.0)
                        .min()
                        .orElse(0)
                - SPACING;
        all.forEach(vertex -> vertex.x -= left);
        return (int) all.stream()
                        .mapToDouble(vertex -> vertex.x + vertex.width / 2.0)
                        .max()
                        .orElse(0)
                + SPACING;
    }

    /** Takes the mean of the layouts that make room by pushing right and by pushing left. */
    private static void removeOverlaps(List<Vertex> layer) {
        layer.sort(Comparator.comparingDouble(vertex -> vertex.x));
        double[] right = new double[layer.size()];
        double edge = Double.NEGATIVE_INFINITY;
        for (int i = 0; i < right.length; i++) {
            right[i] = Math.max(layer.get(i).x, edge + layer.get(i).width / 2.0);
            edge = right[i] + layer.get(i).width / 2.0 + SPACING;
        }
        edge = Double.POSITIVE_INFINITY;
        for (int i = right.length - 1; i >= 0; i--) {
            double left = Math.min(layer.get(i).x, edge - layer.get(i).width / 2.0);
            edge = left - layer.get(i).width / 2.0 - SPACING;
            layer.get(i).x = (left + right[i]) / 2;
        }
    }

    private static void write(Html html, Vertex vertex) {
        int x = (int) vertex.x;
        int top = vertex.top();
        for (Vertex from : vertex.above) {
            // Arrows arrive side by side, in the order of their sources.
            long before =
                    vertex.above.stream().filter(other -> other.x < from.x).count();
            int end = x
                    + (int) ((before - (vertex.above.size() - 1) / 2.0)
                            * Math.min(18, 0.6 * vertex.width / vertex.above.size()));
            int start = from.top() + HEIGHT;
            int middle = (start + top) / 2 - 3;
            html.markup("<path d=\"M" + (int) from.x + " " + start + "C" + (int) from.x + " " + middle + " " + end + " "
                    + middle + " " + end + " " + (top - 7)
                    + (vertex.node == null
                            ? "v" + (HEIGHT + 7) + "\"/>"
                            : "\"/><path class=\"tip\" d=\"M" + end + " " + top + "l-4-8h8z\"/>"));
        }
        if (vertex.node != null) {
            Site site = vertex.node.site();
            html.markup(
                            site instanceof Site.Observed
                                    ? "<g class=\"observed\">"
                                    : site instanceof Site.Latent ? "<g class=\"latent\">" : "<g>")
                    .element("title", site.name() + " " + site.shape())
                    .markup("<rect x=\"" + (x - vertex.width / 2) + "\" y=\"" + top + "\" width=\"" + vertex.width
                            + "\" height=\"" + HEIGHT + "\" rx=\"" + (site instanceof Site.Random ? 18 : 3) + "\"/>");
            int baseline = top + (site.shape().isScalar() ? 26 : 19);
            line(html, "name", site.name(), x, baseline);
            line(html, "role", vertex.node.role(), x, baseline + 16);
            line(html, "plate", vertex.node.plate(), x, baseline + 31);
            html.markup("</g>");
        }
    }

    private static void line(Html html, String kind, String text, int x, int y) {
        String shown = text.length() > MAX_LINE_LENGTH ? text.substring(0, MAX_LINE_LENGTH - 3) + "..." : text;
        html.element("text class=\"" + kind + "\" x=\"" + x + "\" y=\"" + y + '"', shown);
    }
}
