use NativeCall;
use ONNXRuntime::Internal::Call;
use ONNXRuntime::Internal::Collector;
use ONNXRuntime::Internal::Handle;
use ONNXRuntime::Internal::Packing;
use ONNXRuntime::Internal::Raw;
use ONNXRuntime::Internal::Text;
use ONNXRuntime::Internal::Types;
use ONNXRuntime::Memory :internal;
use ONNXRuntime::Value :internal;
use X::ONNXRuntime;

my constant GIST_ELEMENTS = 100;

my class Description {
    has $.type;
    has $.shape;
    has $.size;
    has $.bytes;
    has $.flags;
    has $.memory;
}

#| An array of any rank, on the host or on a device. As with a shaped array, C<.list> is flat, and
#| C<.elems> and the first index go along the first axis.
class ONNXRuntime::Tensor is ONNXRuntime::Value does Positional {
    has Description $!description;

    #| A copy of Raku data. The shape is that of the data unless given; one dimension may be C<*>.
    method new(Mu $data, :$shape, Str :$type, :$memory = 'cpu') {
        refuse-unknown(%_);
        type-code($_) with $type;
        my $packed = pack-data($data, $type);
        with-shape $shape // $packed.shape, $packed.elements.elems, { create($packed, $_, $memory) }
    }

    #| Zeros, or empty strings.
    method allocate(Str:D :$type!, :$shape!, :$memory = 'cpu') {
        refuse-unknown(%_);
        make-tensor(&ortbind_tensor_allocate, $memory, $type, $shape)
    }

    #| A copy of raw bytes, in the machine's byte order. Types narrower than a byte are packed.
    method from-bytes(Blob:D $bytes, Str:D :$type!, :$shape!, :$memory = 'cpu') {
        refuse-unknown(%_);
        make-tensor(&ortbind_tensor_create, $memory, $type, $shape,
            ORTBIND_CONVERSION_BYTES, 0, address-of($bytes), $bytes.bytes)
    }

    #| Uses memory that C owns, with no copy. It must outlive the tensor and whatever holds that.
    method wrap(
        Pointer:D $address, Int:D :$bytes!, Str:D :$type!, :$shape!, :$memory = 'cpu',
        Bool :$read-only
    ) {
        refuse-unknown(%_);
        wrap-memory($memory, $address, $bytes, $type, $shape,
            $read-only ?? ORTBIND_FLAG_READ_ONLY !! 0)
    }

    #| The same for the data of an OrtValue*. Strings are copied.
    method wrap-native(Pointer:D $ort-value) {
        adopt-tensor(get-int(&ortbind_tensor_wrap_native, $ort-value, 0))
    }

    #| Takes over a DLManagedTensorVersioned*, whose deleter must be written in C.
    method import-dlpack(Pointer:D $managed) {
        adopt-tensor(get-int(&ortbind_tensor_import_dlpack, $managed))
    }

    #| The element type, such as "float32".
    method type(--> Str) { self!describe.type }

    method shape(--> List) { self!describe.shape }

    #| The number of elements.
    method size(--> Int) { self!describe.size }

    method bytes(--> Int) { self!describe.bytes }

    #| The name of the memory that it lives in.
    method memory(--> Str) { text-at(self!describe.memory) }

    method is-host-accessible(--> Bool) { so self!describe.flags +& ORTBIND_FLAG_HOST_ACCESSIBLE }

    method is-read-only(--> Bool) { so self!describe.flags +& ORTBIND_FLAG_READ_ONLY }

    #| The elements as a flat native array: all, or C<$count> from the flat index C<$first>. No
    #| others leave the device. C<$type> converts them.
    method array(Str :$type, UInt :$first, UInt :$count) {
        refuse-unknown(%_);
        my $size = self.size;
        my $start = $first // 0;
        my $wanted = $count // ($size - $start max 0);
        # The core would refuse this too, but only after an array of that size had been made.
        if $start + $wanted > $size {
            refuse("cannot read $wanted elements from index $start of a tensor that has $size",
                X::ONNXRuntime::ShapeMismatch);
        }
        if self.type eq 'string' && !$type {
            return array[str].new(self!blobs.skip($start).head($wanted).map(&text-of));
        }
        my $host = $type // host-type(self.type);
        my $code = type-code($host);
        left-to-collector($wanted * ortbind_type_get_bits($code) div 8);
        my $array := new-array($host, $wanted);
        check ortbind_tensor_read(handle-of(self), $wanted == $size ?? -1 !! $start,
            ORTBIND_CONVERSION_VALUE, $code, address-of($array), $wanted);
        $array
    }

    #| All elements, flat. C<:bin> gives strings as Blobs, which Raku does not normalise.
    multi method list(::?CLASS:D: Bool :$bin --> List) {
        $bin ?? self!blobs !! self!elements(0, self.size)
    }

    #| Nested Arrays of the tensor's shape; for a scalar, its one element.
    method data() { nest(self.list, self.shape) }

    #| The raw bytes, as C<from-bytes> takes them.
    method to-bytes(--> Buf) {
        my $size = self.bytes;
        left-to-collector($size);
        my $bytes := buf8.allocate($size);
        check ortbind_tensor_read(handle-of(self), -1, ORTBIND_CONVERSION_BYTES, 0,
            address-of($bytes), $size);
        $bytes
    }

    multi method elems(::?CLASS:D: --> Int) { self.shape.head // 1 }

    #| An element, or with fewer indices than axes, nested Arrays. Only that part is read.
    method AT-POS(*@indices) {
        my @shape = self.shape || 1;
        unless self.EXISTS-POS(|@indices) {
            refuse("there is no index [{@indices.join(', ')}] in shape [{self.shape.join(', ')}]",
                X::ONNXRuntime::ShapeMismatch);
        }
        my $position = 0;
        $position = $position * @shape.shift + .Int for @indices;
        my $count = [*] @shape;
        nest(self!elements($position * $count, $count), @shape)
    }

    method EXISTS-POS(*@indices --> Bool) {
        my @shape = self.shape || 1;
        @indices <= @shape && so all(@indices.kv.map({ 0 <= $^index < @shape[$^axis] }))
    }

    #| Replaces all elements with those of another tensor, or with data: flat, or of its shape.
    method copy-from(Mu $source --> ONNXRuntime::Tensor) {
        if $source ~~ ONNXRuntime::Tensor:D {
            check ortbind_tensor_copy(handle-of($source), handle-of(self));
            return self;
        }
        my $packed = pack-data($source, self.type);
        if $packed.shape > 1 && $packed.shape !eqv self.shape {
            refuse("the tensor has shape [{self.shape.join(', ')}], but the data has "
                ~ "[{$packed.shape.join(', ')}]", X::ONNXRuntime::ShapeMismatch);
        }
        write(self, $packed)
    }

    method copy-from-bytes(Blob:D $bytes --> ONNXRuntime::Tensor) {
        check ortbind_tensor_write(handle-of(self), ORTBIND_CONVERSION_BYTES, 0,
            address-of($bytes), $bytes.bytes);
        self
    }

    #| Fills another tensor, or a native array, Buf or CArray of the same size, and returns it.
    method copy-to(Mu $target) {
        return $target.copy-from(self) if $target ~~ ONNXRuntime::Tensor:D;
        unless is-bulk($target) && ($target !~~ Blob || $target ~~ Buf) {
            refuse("expected a tensor, an unshaped native array or a Buf, got {$target.^name}");
        }
        check ortbind_tensor_read(handle-of(self), -1, ORTBIND_CONVERSION_VALUE,
            type-code(native-type($target)), address-of($target), $target.elems);
        $target<>
    }

    #| Starts a copy, which between pinned memory and a GPU overlaps with runs. Later runs and
    #| copies on either tensor are ordered after it, whether or not the Promise is awaited.
    method start-copy-to(ONNXRuntime::Tensor:D $target --> Promise) {
        my $transfer = get-int(&ortbind_transfer_start, handle-of(self), handle-of($target));
        start {
            LEAVE check ortbind_transfer_close($transfer);
            check ortbind_transfer_wait($transfer);
            $target
        }
    }

    #| A new tensor with the same contents, in the same memory or in another.
    method clone(:$memory = self.memory --> ONNXRuntime::Tensor) {
        refuse-unknown(%_);
        adopt-tensor with-memory($memory, { allocate(&ortbind_tensor_clone, handle-of(self), $_) })
    }

    #| The same memory under another shape, with no copy. One dimension may be C<*>.
    method reshape(+@shape --> ONNXRuntime::Tensor) {
        my @extents := int64s(@shape.map({ $_ ~~ Whatever ?? -1 !! $_ }), 'a shape');
        adopt-tensor(
            get-int(&ortbind_tensor_reshape, handle-of(self), address-of(@extents), +@extents))
    }

    #| A copy of C<$start ..^ $end> along an axis, in the same memory. -1 is the last axis.
    method slice(Int:D $start, Int:D $end, Int:D :$axis = 0 --> ONNXRuntime::Tensor) {
        refuse-unknown(%_);
        adopt-tensor(allocate(&ortbind_tensor_slice, handle-of(self), $axis, $start, $end))
    }

    #| The address of its host memory, for NativeCall. Valid while the tensor lives.
    method host-pointer(--> Pointer) {
        get-pointer(&ortbind_tensor_get_host_data, handle-of(self))
    }

    #| The same for device memory, which the host cannot read.
    method device-pointer(--> Pointer) {
        get-pointer(&ortbind_tensor_get_device_data, handle-of(self))
    }

    #| A DLManagedTensorVersioned*, which keeps the memory alive until its deleter is called.
    method export-dlpack(--> Pointer) {
        get-pointer(&ortbind_tensor_export_dlpack, handle-of(self))
    }

    multi method Str(::?CLASS:D:) { self.list.Str }

    # The elements of a device tensor are left out, because looking at them would be a copy.
    multi method gist(::?CLASS:D:) {
        CATCH { when X::ONNXRuntime::Closed { return 'closed tensor' } }
        my $title = "{self.type}[{self.shape.join(', ')}]";
        $title ~= " in {self.memory}" if self.memory ne 'cpu';
        return $title if !self.is-host-accessible || self.type.starts-with('complex');
        return "$title {self.data.gist}" if 0 < self.size <= GIST_ELEMENTS;
        self.size ?? "$title ({self!elements(0, GIST_ELEMENTS div 10)} ...)" !! $title
    }

    # It never changes, so the core is asked again only for the error of a closed tensor.
    method !describe(--> Description) {
        return $!description if $!description.defined && !is-closed(self);
        my int64 @extents;
        @extents[ORTBIND_MAX_RANK - 1] = 0;
        my int32 $type;
        my int32 $flags;
        my int64 $rank;
        my int64 $bytes;
        my Pointer $memory .= new;
        check ortbind_tensor_describe(handle-of(self), $type, address-of(@extents), $rank, $bytes,
            $flags, $memory);
        my @shape;
        my $size = 1;
        for ^$rank -> $axis {
            @shape.push(my Int $extent = @extents[$axis]);
            $size *= $extent;
        }
        $!description = Description.new(
            type => type-name($type), shape => @shape.List, :$size, :$bytes, :$flags, :$memory);
    }

    method !blobs(--> List) {
        take-blobs(get-pointer(&ortbind_tensor_read_strings, handle-of(self)))
    }

    method !elements(Int $first, Int $count --> List) {
        my $array := self.array(:$first, :$count);
        (self.type eq 'bool' ?? $array.map(*.Bool) !! $array).List
    }
}

sub adopt-tensor(Int $handle --> ONNXRuntime::Tensor) is export(:internal) {
    adopt-as(ONNXRuntime::Tensor, $handle)
}

#| A host tensor for one run that blocks. It is the caller's own array if that needs no conversion.
sub borrow-tensor(Mu $data, Str $type, $shape --> ONNXRuntime::Tensor) is export(:internal) {
    unless is-bulk($data) && $data.elems && native-type($data) eq $type {
        return ONNXRuntime::Tensor.new($data, :$type, :$shape);
    }
    my $bytes = $data.elems * ortbind_type_get_bits(type-code($type)) div 8;
    with-shape $shape // ($data.elems,), $data.elems, {
        wrap-memory('cpu', address-of($data), $bytes, $type, $_,
            ORTBIND_FLAG_READ_ONLY +| ORTBIND_FLAG_CALL_SCOPED)
    }
}

# Leaves it to the core's reshape to work out a dimension that is given as *.
sub with-shape($shape, Int $count, &build) {
    return build($shape) if $shape.is-lazy || !$shape.list.first(Whatever, :k).defined;
    consume build(($count,)), *.reshape($shape.list)
}

# Calls a function whose parameters start with a memory, a type and a shape.
sub make-tensor(&function, $memory, Str $type, $shape, |rest) {
    my @extents := int64s($shape, 'a shape');
    adopt-tensor with-memory($memory, {
        allocate(&function, $_, type-code($type), address-of(@extents), +@extents, |rest)
    })
}

sub wrap-memory($memory, Pointer $address, Int $bytes, Str $type, $shape, Int $flags) {
    my @extents := int64s($shape, 'a shape');
    adopt-tensor with-memory($memory, {
        get-int(&ortbind_tensor_wrap, $_, $address, $bytes, type-code($type),
            address-of(@extents), +@extents, $flags, Pointer, Pointer)
    })
}

sub create($packed, $shape, $memory) {
    my $layout = \($memory, $packed.type, $shape);
    $packed.type eq 'string'
        ?? consume(make-tensor(&ortbind_tensor_allocate, |$layout), { write($_, $packed).retain })
        !! make-tensor(&ortbind_tensor_create, |$layout, |numbers($packed))
}

sub write(ONNXRuntime::Tensor $tensor, $packed) {
    if $packed.type ne 'string' {
        check ortbind_tensor_write(handle-of($tensor), |numbers($packed));
        return $tensor;
    }
    my int64 @lengths = $packed.elements.map(*.elems);
    my $text := buf8.new;
    $text.append($_) for $packed.elements;
    check ortbind_tensor_write_strings(handle-of($tensor), address-of($text),
        address-of(@lengths), +@lengths);
    $tensor
}

sub numbers($packed --> Capture) {
    my $array := $packed.elements;
    \(ORTBIND_CONVERSION_VALUE, type-code(native-type($array)), address-of($array), $array.elems)
}

sub nest(@flat, @shape) {
    return @flat[0] unless @shape;
    my $level := @flat;
    for (1 ..^ @shape).reverse -> $axis {
        my $rows := @shape[$axis] ?? $level.batch(@shape[$axis]) !! () xx [*] @shape.head($axis);
        $level := $rows.map(*.Array).List;
    }
    $level.Array
}
