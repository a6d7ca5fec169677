import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/**
 * Runs Flink SQL files, each as one job: RunSql [KEY=VALUE]... FILE [[KEY=VALUE]... FILE]...
 *
 * <p>A statement ends with a semicolon at the end of a line. ${SALESDECK_...} is filled in from the
 * environment, so that no file holds a password.
 */
public class RunSql {
  private static final Pattern SET = Pattern.compile("SET '(.*)' = '(.*)'");
  private static final Pattern SECRET = Pattern.compile("(\")?\\$\\{(SALESDECK_\\w+)}");
  private static final List<String> secrets = new ArrayList<>();

  public static void main(String[] arguments) throws Exception {
    List<TableResult> jobs = new ArrayList<>();
    Configuration given = new Configuration();
    try {
      for (String argument : arguments) {
        if (argument.contains("=")) {
          given.setString(argument.split("=", 2)[0], argument.split("=", 2)[1]);
        } else {
          jobs.add(submit(Path.of(argument), given));
          given = new Configuration();
        }
      }
      System.out.println("The jobs are submitted.");
      if (Boolean.getBoolean("salesdeck.await")) {
        for (TableResult job : jobs) job.await();
      }
    } catch (Throwable failure) {
      // Flink quotes a table's options when it refuses them.
      for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
        String text = cause.toString();
        for (String secret : secrets) text = text.replace(secret, "***");
        System.err.println(text);
      }
      System.exit(1);
    }
  }

  private static TableResult submit(Path file, Configuration given) throws Exception {
    Configuration settings = new Configuration();
    List<String> statements = new ArrayList<>();
    for (String text : Files.readString(file).replaceAll("(?m)^\\s*--.*$", "").split("(?m);$")) {
      Matcher set = SET.matcher(text.strip());
      if (set.matches()) settings.setString(set.group(1), set.group(2));
      else if (!text.isBlank()) statements.add(text);
    }
    settings.addAll(given);
    TableEnvironment tables = TableEnvironment.create(settings);
    TableResult last = null;
    for (String statement : statements) last = tables.executeSql(SECRET.matcher(statement).replaceAll(RunSql::secret));
    return last;
  }

  /** Inside double quotes it is part of a JAAS line, which has escapes of its own. */
  private static String secret(java.util.regex.MatchResult found) {
    String value = System.getenv(found.group(2));
    if (value == null) throw new IllegalArgumentException(found.group(2) + " is not set.");
    String escaped = found.group(1) == null ? value : value.replace("\\", "\\\\").replace("\"", "\\\"");
    if (!value.isEmpty()) secrets.addAll(List.of(escaped.replace("'", "''"), escaped, value));
    return Matcher.quoteReplacement((found.group(1) == null ? "" : "\"") + escaped.replace("'", "''"));
  }
}
