package parallax.tables.internal.format;

import java.util.List;
import java.util.regex.Pattern;
import parallax.BadInputException;

/** Recognises formats that are not text tables by their first bytes. Some of them would otherwise parse as a table. */
public final class FileSignatures {
    /** The number of leading bytes that any signature needs. */
    public static final int LENGTH = 264;

    private record Signature(String format, Pattern start) {
        Signature(String format, String start) {
            this(format, Pattern.compile(start, Pattern.DOTALL));
        }
    }

    /** Any byte-order mark, decoded or not, and any blank lines. */
    static final String TEXT = "(\\xEF\\xBB\\xBF|\\uFEFF)?\\s*+";

    private static final List<Signature> SIGNATURES = List.of(
            new Signature("an Excel 97-2003 workbook, or an Office file with a password", "\\xD0\\xCF\\x11\\xE0"),
            new Signature("a tar archive", ".{257}ustar[ \\x00]"),
            new Signature("an image", "\\x89PNG|\\xFF\\xD8\\xFF|II\\*\\x00|MM\\x00\\*"),
            new Signature("a bzip2, xz or Zstandard file", "BZh\\d1AY&SY|\\xFD7zXZ|\\x28\\xB5\\x2F\\xFD"),
            new Signature("a Python pickle", "\\x80[\\x04\\x05]\\x95|\\x80[\\x02\\x03][c}\\]]"),
            new Signature("an Arrow or Feather file", "ARROW1\\x00"),
            new Signature("an R data file", "RD[XA][23]\\n|X\\n\\x00\\x00\\x00|A\\n[23]\\n\\d{6}\\n\\d{6}\\n"),
            new Signature("a MATLAB file", "MATLAB \\d\\.\\d MAT-file"),
            new Signature("an SPSS file", "\\$FL[23]@"),
            new Signature("a Stata file", "<stata_dta>"),
            new Signature("an SQLite database", "SQLite format 3\\x00"),
            new Signature("a PDF document", "%PDF-"),
            new Signature("an Octave data file", TEXT + "(# Created by Octave[^\\n]*\\n)?# name: [^\\n]*\\n# type: "),
            new Signature("an ARFF file", TEXT + "(%[^\\n]*+\\s++)*+(?i)@relation\\s"),
            new Signature("a VCF file", TEXT + "##fileformat=VCF"),
            new Signature("a LIBSVM file", TEXT + "[-+\\d.]+( \\d+:[-+\\d.eE]+){3}"),
            new Signature("a JSON document", TEXT + "(\\{\\s*\"|\\[\\s*[\\[{])"),
            new Signature("an XML or HTML document", TEXT + "(?i)<(\\?xml|!doctype|html|table)\\b"),
            new Signature("a Git LFS pointer", TEXT + "version https://git-lfs"));

    private FileSignatures() {}

    /** Refuses a file that starts with a known signature; {@code start} is its text, or its bytes as ISO 8859-1. */
    public static void requireTextTable(CharSequence start) {
        BinaryFormat.match(start).ifPresent(format -> {
            throw new BadInputException("it is " + format.describe()
                    + ", which cannot be read from gzip or a pipe. Decompress it into a regular file.");
        });
        for (Signature signature : SIGNATURES) {
            if (signature.start.matcher(start).lookingAt()) {
                throw new BadInputException("line 1, column 1 starts " + signature.format
                        + ", not a text table. Save the table as CSV, with a row for each sample.");
            }
        }
    }
}
