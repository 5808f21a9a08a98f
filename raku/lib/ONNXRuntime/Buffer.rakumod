use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Handle;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Internal::Types;
use ONNXRuntime::Memory :internal;
use ONNXRuntime::Tensor :internal;

#| A zeroed block of memory that tensors of changing shape reuse.
class ONNXRuntime::Buffer is ONNXRuntime::Internal::Handle {
    has Int $.bytes;

    method new(Int:D :$bytes!, :$memory = 'cpu') {
        refuse-unknown(%_);
        my $handle = with-memory($memory, { allocate(&ortbind_buffer_allocate, $_, $bytes) });
        adopt(self.WHAT, $handle, &ortbind_buffer_close, :$bytes)
    }

    #| A tensor of any shape that fits, with no allocation. All start at byte 0, alias each other
    #| and keep the memory alive.
    method tensor(Str:D :$type!, :$shape! --> ONNXRuntime::Tensor) {
        refuse-unknown(%_);
        my @extents := int64s($shape, 'a shape');
        adopt-tensor(get-int(&ortbind_buffer_get_tensor, handle-of(self), type-code($type),
            address-of(@extents), +@extents))
    }
}
