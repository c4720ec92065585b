import java.io.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import javax.tools.*;

/**
 * Compiles changed files and runs tests on them, again and again in one JVM. See ../warm.py.
 *
 * <p>Its arguments are the file that holds each request, and the project's folders of classes.
 * Those are loaded anew for each request; the libraries are on the class path and stay warm.
 */
public final class Warm {
    private static final PrintStream EVENTS = System.out;

    public static void main(String[] arguments) throws Exception {
        BufferedReader signals = new BufferedReader(new InputStreamReader(System.in));
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(new PrintStream(new Discarded()));
        System.setErr(System.out);
        List<String> folders = Arrays.asList(arguments).subList(1, arguments.length);
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager files =
                compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8);
        while (signals.readLine() != null) {
            // The folder to compile into, the sources, and then a class and its methods a line.
            List<String> request = Files.readAllLines(Paths.get(arguments[0]));
            List<String> path = new ArrayList<>(folders);
            path.add(0, request.get(0));
            if (request.get(1).isEmpty() || compiles(compiler, files, path, request.get(1))) {
                run(path, request.subList(2, request.size()));
                tell("{\"event\":\"finished\"}");
            } else {
                tell("{\"event\":\"unbuilt\"}");
            }
        }
        System.exit(0);
    }

    private static boolean compiles(
            JavaCompiler compiler, StandardJavaFileManager files, List<String> path, String sources) {
        String libraries = System.getProperty("java.class.path");
        String all = String.join(File.pathSeparator, path) + File.pathSeparator + libraries;
        List<String> options = Arrays.asList("-g", "-parameters", "-d", path.get(0), "-cp", all);
        Iterable<? extends JavaFileObject> units = files.getJavaFileObjects(sources.split("\t"));
        return compiler.getTask(null, files, problem -> {}, options, null, units).call();
    }

    private static void run(List<String> path, List<String> classes) throws Exception {
        URL[] places = new URL[path.size()];
        for (int at = 0; at < places.length; at++) {
            places[at] = new File(path.get(at)).toURI().toURL();
        }
        try (URLClassLoader loader = new URLClassLoader(places, Warm.class.getClassLoader())) {
            Thread.currentThread().setContextClassLoader(loader);
            for (String line : classes) {
                List<String> words = Arrays.asList(line.split("\t"));
                Tests.run(loader.loadClass(words.get(0)), words.subList(1, words.size()));
            }
        }
    }

    /** Reports one test. It passed if it threw nothing. */
    static void result(String owner, String name, Throwable thrown) {
        String exception = thrown == null ? "" : thrown.getClass().getName();
        tell("{\"event\":\"result\",\"owner\":" + quoted(owner) + ",\"name\":" + quoted(name)
                + ",\"exception\":" + quoted(exception) + "}");
    }

    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        text.chars().forEach(unit -> json.append(String.format("\\u%04x", unit)));
        return json.append('"').toString();
    }

    private static void tell(String event) {
        EVENTS.println(event);
        EVENTS.flush();
    }

    private static final class Discarded extends OutputStream {
        @Override
        public void write(int data) {}
    }
}
