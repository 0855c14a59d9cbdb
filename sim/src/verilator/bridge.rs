//! `cpp/model.h`, as Rust sees it.

#[cxx::bridge(namespace = "linkloom")]
pub mod ffi {
    unsafe extern "C++" {
        include!("linkloom-sim/cpp/model.h");

        type Model;

        /// # Safety
        /// `index` is below the number of ports.
        unsafe fn port(self: Pin<&mut Model>, index: usize) -> *mut u8;
        fn eval(self: Pin<&mut Model>);
        /// # Safety
        /// `path` is a C string.
        unsafe fn open_wave(self: Pin<&mut Model>, path: *const c_char);
        fn dump_wave(self: Pin<&mut Model>, picoseconds: u64);
    }

    impl UniquePtr<Model> {}
}
