use NativeCall;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Handle;
use ONNXRuntime::Internal::Raw;

#| What a model takes and gives: the parent of tensors, sequences, maps and optionals.
class ONNXRuntime::Value is ONNXRuntime::Internal::Handle {
    #| A copy of the value as plain Raku data.
    method data() { ... }

    #| Another object for the same value, which is closed by itself.
    method retain(--> ONNXRuntime::Value) {
        adopt-as(self.WHAT, get-int(&ortbind_value_retain, handle-of(self)))
    }

    #| The OrtValue*, valid while the value lives.
    method native-pointer(--> Pointer) {
        get-pointer(&ortbind_value_get_native, handle-of(self))
    }
}

sub adopt-as(ONNXRuntime::Value:U $class, Int $handle) is export(:internal) {
    adopt($class, $handle, &ortbind_value_close)
}

#| Calls a block with a value that is closed afterwards.
sub consume(ONNXRuntime::Value:D $value, &block) is export(:internal) is hidden-from-backtrace {
    LEAVE $value.close;
    block($value)
}
