use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Internal::Text;

#| Something that models can run on. Sessions and memories take its name.
class ONNXRuntime::Device {
    #| Such as "cpu", "cuda:1" or "webgpu".
    has Str $.name;

    has Str $.provider;
    has Bool $.is-available;

    #| What it is, or why it is unusable and what to install.
    has Str $.detail;

    #| Every device that ortbind knows, usable or not.
    multi method list(::?CLASS:U: --> List) {
        my @entries;
        for get-pairs(&ortbind_device_list) {
            @entries.push({}) if .key eq 'device';
            @entries.tail{.key} = .value;
        }
        @entries.map({
            self.new(name => .<device>, is-available => .<available> eq 'true',
                provider => .<provider>, detail => .<detail>)
        }).List
    }

    #| The GPU that "cuda" alone names. It belongs to the OS thread, which C<await> may change.
    method current-gpu(--> Int) {
        my int32 $id;
        check ortbind_device_get_current_gpu($id);
        $id
    }

    method set-current-gpu(Int:D $id --> Nil) {
        refuse("there is no GPU $id") unless -2 ** 31 <= $id < 2 ** 31;
        check ortbind_device_set_current_gpu($id);
    }

    #| Loads a plugin provider for good. C<$name> is a device afterwards.
    method register-plugin(Str:D $name, IO() $library --> Nil) {
        check ortbind_device_register_plugin(c-string($name), c-string($library.absolute));
    }

    multi method Str(::?CLASS:D:) { $!name }

    multi method gist(::?CLASS:D:) {
        "$!name ({$!is-available ?? 'available' !! 'unavailable'}): $!detail"
    }
}
