package parallax.formats.internal.excel;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.dhatim.fastexcel.reader.CellRangeAddress;
import parallax.BadInputException;
import parallax.numerics.internal.Heap;
import parallax.tables.internal.csv.Names;

/** Reads from a workbook's ZIP archive what fastexcel omits: sizes, checksums, merged ranges and the workbook's flags. */
final class WorkbookArchive implements Closeable {
    private static final String WORKBOOK = "xl/workbook.xml";
    private static final String RELATIONSHIPS = "xl/_rels/workbook.xml.rels";
    private static final int XML_BYTES_PER_CELL = 40;
    private static final int BLOCK_BYTES = 1 << 16;
    /** Longer than any mergeCell element, which may span two blocks. */
    private static final int OVERLAP_LENGTH = 128;

    private static final Pattern MERGED_RANGE = Pattern.compile("mergeCell\\s+ref=[\"']([A-Z]+\\d+:[A-Z]+\\d+)[\"']");

    private final ZipFile zip;

    WorkbookArchive(Path path) throws IOException {
        zip = new ZipFile(path.toFile(), StandardCharsets.ISO_8859_1);
    }

    /** Refuses another kind of archive, and shared parts that are too large or damaged. */
    void checkSharedParts() throws IOException {
        if (zip.getEntry(WORKBOOK) == null) {
            throw new BadInputException("it is " + describeOtherArchive());
        }
        for (ZipEntry entry : zip.stream().toList()) {
            if (entry.getName().matches("xl/[^/]*\\.xml|.*\\.rels|\\[Content_Types]\\.xml")) {
                // A Java string takes about twice the bytes of its XML.
                requireHeap(entry, 2.0 * entry.getSize() / Double.BYTES);
                scan(entry);
            }
        }
    }

    private String describeOtherArchive() {
        List<String> names = zip.stream().map(ZipEntry::getName).toList();
        if (names.contains("xl/workbook.bin")) {
            return "an Excel binary workbook. Save it as .xlsx.";
        }
        if (names.contains("mimetype") && names.contains("content.xml")) {
            return "an OpenDocument file. Save it as .xlsx.";
        }
        if (!names.isEmpty() && names.stream().allMatch(name -> name.endsWith(".npy"))) {
            return "a NumPy .npz archive of " + Names.quoteFirst(names)
                    + ". Save one array with numpy.save, or a sparse matrix with scipy.io.mmwrite.";
        }
        return "a ZIP archive of " + Names.quoteFirst(names) + ", and not a workbook. Extract the table from it.";
    }

    boolean hasStyles() {
        return zip.getEntry("xl/styles.xml") != null;
    }

    /** Returns a boolean attribute of an element of the workbook. */
    boolean readFlag(String element, String attribute) throws IOException {
        return readElements(WORKBOOK, element).stream()
                .anyMatch(attributes -> attributes.getOrDefault(attribute, "").matches("1|true"));
    }

    /** Returns the entry of the sheet with this relationship id, and refuses one that is too large. */
    ZipEntry findSheet(String id) throws IOException {
        String target = readElements(RELATIONSHIPS, "Relationship").stream()
                .filter(attributes -> id.equals(attributes.get("Id")))
                .map(attributes -> attributes.getOrDefault("Target", ""))
                .findFirst()
                .orElseThrow(() -> new IOException(RELATIONSHIPS + " lacks the id " + id));
        ZipEntry entry = getEntry(target.startsWith("/") ? target.substring(1) : "xl/" + target);
        requireHeap(entry, (double) estimateCellCount(entry));
        return entry;
    }

    static long estimateCellCount(ZipEntry sheet) {
        return sheet.getSize() / XML_BYTES_PER_CELL;
    }

    /** Verifies an entry's size and checksum, and returns its merged ranges, which follow the cells. */
    Set<CellRangeAddress> scan(ZipEntry entry) throws IOException {
        Set<CellRangeAddress> ranges = new HashSet<>();
        CRC32 checksum = new CRC32();
        byte[] block = new byte[OVERLAP_LENGTH + BLOCK_BYTES];
        long size = 0;
        try (InputStream bytes = zip.getInputStream(entry)) {
            for (int count;
                    size <= entry.getSize() && (count = bytes.readNBytes(block, OVERLAP_LENGTH, BLOCK_BYTES)) > 0; ) {
                size += count;
                checksum.update(block, OVERLAP_LENGTH, count);
                MERGED_RANGE
                        .matcher(new String(block, 0, OVERLAP_LENGTH + count, StandardCharsets.ISO_8859_1))
                        .results()
                        .forEach(match -> ranges.add(CellRangeAddress.valueOf(match.group(1))));
                System.arraycopy(block, count, block, 0, OVERLAP_LENGTH);
            }
        }
        if (size != entry.getSize() || checksum.getValue() != entry.getCrc()) {
            throw new IOException("the checksum of " + entry.getName() + " does not match");
        }
        return ranges;
    }

    private static void requireHeap(ZipEntry entry, double numberCount) {
        Heap.require(
                numberCount,
                "reading " + entry.getName() + ", which is " + (entry.getSize() >> 20) + " MB uncompressed,",
                "Use fewer rows or columns.");
    }

    private ZipEntry getEntry(String name) throws IOException {
        return zip.stream()
                .filter(entry -> entry.getName().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IOException("it lacks " + name));
    }

    /** Returns the attributes of each element of this name. */
    private List<Map<String, String>> readElements(String entryName, String element) throws IOException {
        XMLInputFactory factory = XMLInputFactory.newFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        List<Map<String, String>> elements = new ArrayList<>();
        try (InputStream bytes = zip.getInputStream(getEntry(entryName))) {
            for (XMLStreamReader xml = factory.createXMLStreamReader(bytes); xml.hasNext(); xml.next()) {
                if (xml.isStartElement() && xml.getLocalName().equals(element)) {
                    Map<String, String> attributes = new HashMap<>();
                    for (int i = 0; i < xml.getAttributeCount(); i++) {
                        attributes.put(xml.getAttributeLocalName(i), xml.getAttributeValue(i));
                    }
                    elements.add(attributes);
                }
            }
        } catch (XMLStreamException e) {
            throw new IOException(entryName + " is not valid XML", e);
        }
        return elements;
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
