package parallax.report;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * An immutable page of text and figures, written as one HTML file that needs no network. All text is shown as it is given,
 * and is never read as markup.
 *
 * <pre>{@code
 * Page.titled("A coin")
 *         .text("The posterior after 20 tosses.")
 *         .row(Chart.titled("Bias").histogram("draws", draws).line("exact", grid, density))
 *         .write(Path.of("coin.html"));
 * }</pre>
 */
public final class Page {
    private static final String RESOURCE_DIRECTORY = "parallax/report/";
    private static final String ECHARTS = "META-INF/resources/webjars/echarts/5.3.1/dist/echarts.min.js";

    /** Each may use what the earlier ones define. */
    private static final List<String> SCRIPTS = List.of(
            "text",
            "style",
            "legend",
            "axes",
            "save",
            "plot",
            "layers",
            "bars",
            "heat",
            "labels",
            "ellipses",
            "cloud",
            "boxes",
            "clustering",
            "clustered",
            "table",
            "page");

    /** The policy forbids every request, whatever the page may come to hold. */
    private static final String HEAD = """
            <!DOCTYPE html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
            <link rel="icon" href="data:,">
            <style>
            """;

    private final String title;
    private final List<Block> blocks;

    private Page(String title, List<Block> blocks) {
        this.title = title;
        this.blocks = blocks;
    }

    /** A page with only its title. */
    public static Page titled(String title) {
        return new Page(title, List.of());
    }

    /** Starts a section, which the bar at the top links to. */
    public Page section(String heading) {
        return with(new Block.Heading(heading, blocks.size()));
    }

    /** Adds a paragraph. */
    public Page text(String text) {
        return with(new Block.Paragraph(text));
    }

    /** Adds a row of headline figures, by their names and in the map's order. */
    public Page facts(Map<String, String> facts) {
        return with(new Block.Facts(new LinkedHashMap<>(facts)));
    }

    /** Adds a list of statements, if there are any. */
    public Page findings(List<String> findings) {
        return with(new Block.Statements("findings", "Findings", List.copyOf(findings)));
    }

    /** Adds a box of warnings, if there are any. */
    public Page warnings(List<String> warnings) {
        return with(new Block.Statements("warnings", "Warnings", List.copyOf(warnings)));
    }

    /** Adds figures side by side. */
    public Page row(Figure... figures) {
        return grid(Math.max(1, figures.length), List.of(figures));
    }

    /** Adds figures in so many columns. */
    public Page grid(int columns, List<? extends Figure> figures) {
        return with(new Block.Grid(columns, List.copyOf(figures)));
    }

    /** Adds a menu of grids, in the map's order, of which the reader sees one at a time. */
    public Page menu(String label, int columns, Map<String, List<Figure>> choices) {
        Map<String, Block.Grid> grids = new LinkedHashMap<>();
        choices.forEach((name, figures) -> grids.put(name, new Block.Grid(columns, List.copyOf(figures))));
        return with(new Block.Menu(label, grids));
    }

    /** Writes the page, in place of any file that is there. */
    public void write(Path file) throws IOException {
        ByteArrayOutputStream page = new ByteArrayOutputStream(1 << 21);
        write(page, HEAD);
        copy(RESOURCE_DIRECTORY + "page.css", page);
        write(page, "</style>\n" + body());
        writeScript(ECHARTS, page);
        for (String script : SCRIPTS) {
            writeScript(RESOURCE_DIRECTORY + script + ".js", page);
        }
        try (OutputStream out = Files.newOutputStream(file)) {
            page.writeTo(out);
        }
    }

    private String body() {
        Html html = new Html().element("title", title).markup("<body>\n<nav>");
        for (Block block : blocks) {
            if (block instanceof Block.Heading heading) {
                html.element("a href=\"#section" + heading.position() + '"', heading.text());
            }
        }
        html.markup("</nav>\n<main>\n").element("h1", title).element("noscript", "The charts need JavaScript.");
        for (Block block : blocks) {
            block.write(html);
        }
        return html.element(
                        "footer",
                        "Made with Parallax. Charts by Apache ECharts, copyright The Apache Software Foundation, under the Apache License 2.0.")
                .markup("</main>\n")
                .finish();
    }

    private Page with(Block block) {
        return new Page(title, Figure.appended(blocks, block));
    }

    private static void write(ByteArrayOutputStream page, String text) {
        page.writeBytes(text.getBytes(StandardCharsets.UTF_8));
    }

    private static void writeScript(String resource, ByteArrayOutputStream page) throws IOException {
        write(page, "<script>\n");
        copy(resource, page);
        write(page, "</script>\n");
    }

    private static void copy(String resource, OutputStream page) throws IOException {
        try (InputStream in = Page.class.getClassLoader().getResourceAsStream(resource)) {
            Objects.requireNonNull(in, resource).transferTo(page);
        }
    }
}
