package dev.ortbind.text;

import com.hubspot.jinjava.el.ExtendedSyntaxBuilder;
import com.hubspot.jinjava.el.TruthyTypeConverter;
import com.hubspot.jinjava.el.ext.AdditionOperator;
import com.hubspot.jinjava.el.ext.AstNamedParameter;
import com.hubspot.jinjava.el.ext.AstRangeBracket;
import com.hubspot.jinjava.el.ext.ExtendedParser;
import com.hubspot.jinjava.el.ext.NamedParameterOperator;
import com.hubspot.jinjava.el.ext.StringConcatOperator;
import java.util.Objects;
import java.util.function.BiFunction;
import jinjava.de.odysseus.el.ExpressionFactoryImpl;
import jinjava.de.odysseus.el.misc.TypeConverter;
import jinjava.de.odysseus.el.tree.Bindings;
import jinjava.de.odysseus.el.tree.TreeStore;
import jinjava.de.odysseus.el.tree.impl.Builder;
import jinjava.de.odysseus.el.tree.impl.Cache;
import jinjava.de.odysseus.el.tree.impl.Parser;
import jinjava.de.odysseus.el.tree.impl.Scanner.ScanException;
import jinjava.de.odysseus.el.tree.impl.Scanner.Symbol;
import jinjava.de.odysseus.el.tree.impl.ast.AstBinary;
import jinjava.de.odysseus.el.tree.impl.ast.AstIdentifier;
import jinjava.de.odysseus.el.tree.impl.ast.AstNode;
import jinjava.de.odysseus.el.tree.impl.ast.AstUnary;
import jinjava.javax.el.ELContext;
import jinjava.javax.el.ExpressionFactory;
import org.jspecify.annotations.Nullable;

/** Jinjava's parser of expressions, with Python's rules where its own are those of Java EL. */
final class PythonOperators extends ExtendedParser {
  private static final int CACHED_EXPRESSIONS = 1000;

  private PythonOperators(Builder builder, String expression) {
    super(builder, expression);
    putExtensionHandler(
        StringConcatOperator.TOKEN,
        new ExtensionHandler(ExtensionPoint.ADD) {
          @Override
          public AstNode createAstNode(AstNode... operands) {
            return binary(
                operands[0], operands[1], (a, b) -> JinjaLibrary.text(a) + JinjaLibrary.text(b));
          }
        });
  }

  @SuppressWarnings("serial") // Never stored.
  static ExpressionFactory factory() {
    var builder =
        new ExtendedSyntaxBuilder(Builder.Feature.METHOD_INVOCATIONS, Builder.Feature.VARARGS) {
          @Override
          protected Parser createParser(String expression) {
            return new PythonOperators(this, expression);
          }
        };
    var store = new TreeStore(builder, new Cache(CACHED_EXPRESSIONS));
    var converter =
        new TruthyTypeConverter() {
          @Override
          protected Boolean coerceToBoolean(Object value) {
            return JinjaLibrary.isTrue(value);
          }
        };
    return new ExpressionFactoryImpl(store, converter);
  }

  /** In {@code f(a=b - 1)}, the name is for the whole difference. */
  @Override
  protected AstNode expr(boolean required) throws ScanException, ParseException {
    if (getToken().getSymbol() != Symbol.IDENTIFIER
        || !lookahead(0).equals(NamedParameterOperator.TOKEN)) {
      return super.expr(required);
    }
    AstIdentifier name = identifier(consumeToken().getImage());
    consumeToken();
    return new AstNamedParameter(name, expr(true));
  }

  /** In {@code not a is defined} or {@code not a == b}, the whole test is negated. */
  @Override
  protected AstNode eq(boolean required) throws ScanException, ParseException {
    if (getToken().getSymbol() != Symbol.NOT) {
      return super.eq(required);
    }
    consumeToken();
    return createAstUnary(eq(true), AstUnary.NOT);
  }

  @Override
  protected AstBinary createAstBinary(AstNode left, AstNode right, AstBinary.Operator operator) {
    if (operator.equals(AstBinary.EQ) || operator.equals(AstBinary.NE)) {
      boolean wanted = operator.equals(AstBinary.EQ);
      return binary(left, right, (a, b) -> areEqual(a, b) == wanted);
    }
    if (operator.equals(AstBinary.AND)) {
      // It gives an operand, not a boolean.
      return new AstBinary(
          left,
          right,
          (bindings, context, first, second) -> {
            Object value = first.eval(bindings, context);
            return JinjaLibrary.isTrue(value) ? second.eval(bindings, context) : value;
          });
    }
    if (operator.equals(AstBinary.MOD)) {
      return binary(left, right, (a, b) -> Math.floorMod(integer(a), integer(b)));
    }
    if (operator.equals(AdditionOperator.OP)) {
      return new AstBinary(left, right, new StrictAddition());
    }
    return super.createAstBinary(left, right, operator);
  }

  /** A string is sliced by characters, not by the units of UTF-16. */
  @Override
  protected AstRangeBracket createAstRangeBracket(
      AstNode base, AstNode start, AstNode end, boolean lvalue, boolean strict) {
    return new AstRangeBracket(base, start, end, lvalue, strict, false) {
      @Override
      public Object eval(Bindings bindings, ELContext context) {
        if (!(base.eval(bindings, context) instanceof String text)) {
          return super.eval(bindings, context);
        }
        int[] points = text.codePoints().toArray();
        int from = start == null ? 0 : place(start.eval(bindings, context), points.length);
        int to = end == null ? points.length : place(end.eval(bindings, context), points.length);
        return new String(points, from, Math.max(0, to - from));
      }
    };
  }

  private static int place(Object index, int length) {
    long place = integer(index);
    return Math.clamp(place < 0 ? place + length : place, 0, length);
  }

  private static long integer(@Nullable Object value) {
    if (value instanceof Long || value instanceof Integer) {
      return ((Number) value).longValue();
    }
    throw new UnsupportedOperationException(value + " as an integer");
  }

  /** EL would convert one side, so that an empty string equals false and "1" equals 1. */
  static boolean areEqual(@Nullable Object a, @Nullable Object b) {
    return (number(a) instanceof Number x && number(b) instanceof Number y)
        ? x.doubleValue() == y.doubleValue()
        : Objects.equals(a, b);
  }

  private static @Nullable Object number(@Nullable Object value) {
    return value instanceof Boolean truth ? Integer.valueOf(truth ? 1 : 0) : value;
  }

  private static AstBinary binary(
      AstNode left,
      AstNode right,
      BiFunction<@Nullable Object, @Nullable Object, Object> function) {
    return new AstBinary(
        left,
        right,
        (bindings, context, a, b) ->
            function.apply(a.eval(bindings, context), b.eval(bindings, context)));
  }

  /** Jinjava would add anything to a string, and write "null" for what is undefined. */
  private static final class StrictAddition extends AdditionOperator {
    @Override
    protected Object apply(TypeConverter converter, Object a, Object b) {
      if (a == null || b == null || (a instanceof String) != (b instanceof String)) {
        throw new JinjaLibrary.Refusal("it cannot add " + a + " and " + b);
      }
      return super.apply(converter, a, b);
    }
  }
}
