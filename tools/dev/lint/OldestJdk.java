import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;

/**
 * Prints each class, method and field of the JDK that some class files use and that the JDK running
 * this program lacks. The classes themselves must be on the class path, for what they inherit.
 */
public final class OldestJdk {
  private static final int VERSION = Runtime.version().feature() + 44;
  private static final Pattern CLASS = Pattern.compile("= Class .*// (javax?/\\S+)");
  private static final Pattern MEMBER =
      Pattern.compile("= \\w+ref .*// ((?:javax?|jdk|dev/ortbind)/[^.]+)\\.\"?([^\":]+)\"?:(\\S+)");

  private OldestJdk() {}

  public static void main(String[] files) {
    boolean failed = false;
    for (String file : files) {
      for (String problem : problems(file)) {
        System.out.printf("%s: JDK %d %s%n", file, Runtime.version().feature(), problem);
        failed = true;
      }
    }
    System.exit(failed ? 1 : 0);
  }

  private static List<String> problems(String file) {
    var text = new StringWriter();
    var writer = new PrintWriter(text);
    ToolProvider.findFirst("javap").orElseThrow().run(writer, writer, "-verbose", file);
    String listing = text.toString();
    if (!listing.matches("(?s).*minor version: 0\\s+major version: " + VERSION + "\\s.*")) {
      return List.of("is not what it was compiled for");
    }
    var problems = new ArrayList<String>();
    for (Matcher type = CLASS.matcher(listing); type.find(); ) {
      if (ClassLoader.getSystemResource(type.group(1) + ".class") == null) {
        problems.add("has no " + type.group(1));
      }
    }
    for (Matcher member = MEMBER.matcher(listing); member.find(); ) {
      if (isMissing(member.group(1), member.group(2) + member.group(3))) {
        problems.add("has no " + member.group(1) + "." + member.group(2) + member.group(3));
      }
    }
    return problems;
  }

  private static boolean isMissing(String owner, String member) {
    try {
      Class<?> type =
          Class.forName(owner.replace('/', '.'), false, OldestJdk.class.getClassLoader());
      // The methods of these two take any signature.
      boolean polymorphic = type == MethodHandle.class || type == VarHandle.class;
      String name = member.substring(0, member.indexOf('(') + 1);
      return Stream.concat(members(type), members(Object.class))
          .noneMatch(each -> polymorphic ? each.startsWith(name) : each.equals(member));
    } catch (ClassNotFoundException | NoClassDefFoundError unknown) {
      // A class of the JDK is reported as such. Any other belongs to a library such as Spark.
      return false;
    }
  }

  /** Each as its name and then its descriptor, the inherited ones included. */
  private static Stream<String> members(Class<?> type) {
    var found = new ArrayList<String>();
    for (var field : type.getDeclaredFields()) {
      found.add(field.getName() + field.getType().descriptorString());
    }
    for (var method : type.getDeclaredMethods()) {
      found.add(method.getName() + descriptor(method.getReturnType(), method.getParameterTypes()));
    }
    for (var constructor : type.getDeclaredConstructors()) {
      found.add("<init>" + descriptor(void.class, constructor.getParameterTypes()));
    }
    Stream<Class<?>> parents =
        Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces()));
    return Stream.concat(
        found.stream(),
        parents.flatMap(OldestJdk::members).filter(each -> !each.startsWith("<init>")));
  }

  private static String descriptor(Class<?> result, Class<?>[] parameters) {
    return MethodType.methodType(result, parameters).descriptorString();
  }
}
