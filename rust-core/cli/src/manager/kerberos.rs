//! A SPNEGO token from the user's ticket cache.
//!
//! The system's GSS-API library makes it, so `krb5.conf` and every kind of cache work as they do
//! for `kinit`. The library is loaded when a server first asks, since only a secured host has it.

use std::ffi::c_void;
use std::{ptr, slice};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use libloading::Library;

const LIBRARY: &str = "libgssapi_krb5.so.2";
/// The object identifiers 1.3.6.1.5.5.2 and 1.2.840.113554.1.2.1.4.
const SPNEGO: &[u8] = b"\x2b\x06\x01\x05\x05\x02";
const SERVICE_AT_HOST: &[u8] = b"\x2a\x86\x48\x86\xf7\x12\x01\x02\x01\x04";
/// The bits of a major status that mark an error.
const FAILED: u32 = 0xffff_0000;
const MAJOR_STATUS: i32 = 1;
const MINOR_STATUS: i32 = 2;

#[repr(C)]
struct Buffer {
    length: usize,
    value: *const u8,
}

#[repr(C)]
struct Oid {
    length: u32,
    elements: *const u8,
}

type Handle = *mut c_void;

// The signatures of RFC 2744.
type ImportName = unsafe extern "C" fn(&mut u32, &Buffer, &Oid, &mut Handle) -> u32;
type InitContext = unsafe extern "C" fn(
    minor: &mut u32,
    credentials: Handle,
    context: &mut Handle,
    target: Handle,
    mechanism: &Oid,
    flags: u32,
    lifetime: u32,
    bindings: Handle,
    input: Option<&Buffer>,
    actual_mechanism: Option<&mut Handle>,
    output: &mut Buffer,
    actual_flags: Option<&mut u32>,
    actual_lifetime: Option<&mut u32>,
) -> u32;
type DisplayStatus =
    unsafe extern "C" fn(&mut u32, u32, i32, Option<&Oid>, &mut u32, &mut Buffer) -> u32;
type ReleaseBuffer = unsafe extern "C" fn(&mut u32, &mut Buffer) -> u32;
type ReleaseName = unsafe extern "C" fn(&mut u32, &mut Handle) -> u32;
type DeleteContext = unsafe extern "C" fn(&mut u32, &mut Handle, Option<&mut Buffer>) -> u32;

/// The token for the web server on `host`, in Base64. It delegates no credentials.
pub fn token(host: &str) -> Result<String, String> {
    // Without a host the library takes this one, as Hadoop does for the wildcard address.
    let service = if host == "0.0.0.0" { "HTTP".into() } else { format!("HTTP@{host}") };
    let gss = Gss::load().map_err(|error| {
        format!("{LIBRARY} cannot be loaded ({error}). Install the MIT Kerberos client")
    })?;
    let token = gss.first_token(&service);
    let token =
        token.map_err(|why| format!("there is no ticket for {service} ({why}). Run kinit"))?;
    Ok(STANDARD.encode(token))
}

struct Gss {
    import_name: ImportName,
    init_context: InitContext,
    display_status: DisplayStatus,
    release_buffer: ReleaseBuffer,
    release_name: ReleaseName,
    delete_context: DeleteContext,
    _library: Library,
}

impl Gss {
    fn load() -> Result<Self, libloading::Error> {
        // SAFETY: the library needs no set-up, each symbol has the type that the RFC gives it, and
        // none outlives the library, which is kept beside them.
        unsafe {
            let library = Library::new(LIBRARY)?;
            Ok(Self {
                import_name: *library.get("gss_import_name")?,
                init_context: *library.get("gss_init_sec_context")?,
                display_status: *library.get("gss_display_status")?,
                release_buffer: *library.get("gss_release_buffer")?,
                release_name: *library.get("gss_release_name")?,
                delete_context: *library.get("gss_delete_sec_context")?,
                _library: library,
            })
        }
    }

    fn first_token(&self, service: &str) -> Result<Vec<u8>, String> {
        let oid = |bytes: &[u8]| Oid { length: bytes.len() as u32, elements: bytes.as_ptr() };
        let text = Buffer { length: service.len(), value: service.as_ptr() };
        let (none, mut minor) = (ptr::null_mut(), 0);
        let (mut name, mut context, mut output) = (none, none, Buffer::EMPTY);
        // SAFETY: each pointer is null where the RFC allows it, or else lives through the call.
        // Each handle is the library's own, and is released once.
        unsafe {
            let major = (self.import_name)(&mut minor, &text, &oid(SERVICE_AT_HOST), &mut name);
            self.judge(major, minor)?;
            let major = (self.init_context)(
                &mut minor,
                none,
                &mut context,
                name,
                &oid(SPNEGO),
                0,
                0,
                none,
                None,
                None,
                &mut output,
                None,
                None,
            );
            let (verdict, token) = (self.judge(major, minor), self.take(output));
            (self.delete_context)(&mut minor, &mut context, None);
            (self.release_name)(&mut minor, &mut name);
            verdict.map(|()| token)
        }
    }

    /// Puts a failure in the library's words.
    fn judge(&self, major: u32, minor: u32) -> Result<(), String> {
        if major & FAILED == 0 {
            return Ok(());
        }
        let (status, kind) = if minor == 0 { (major, MAJOR_STATUS) } else { (minor, MINOR_STATUS) };
        let mut words = Buffer::EMPTY;
        // SAFETY: the library fills the buffer, or leaves it empty.
        let words = unsafe {
            (self.display_status)(&mut 0, status, kind, None, &mut 0, &mut words);
            self.take(words)
        };
        Err(String::from_utf8_lossy(&words).into_owned())
    }

    /// Copies and frees a buffer, which must be empty or the library's.
    unsafe fn take(&self, mut buffer: Buffer) -> Vec<u8> {
        if buffer.value.is_null() {
            return Vec::new();
        }
        // SAFETY: the library allocated so many bytes there, and nothing else refers to them.
        unsafe {
            let bytes = slice::from_raw_parts(buffer.value, buffer.length).to_vec();
            (self.release_buffer)(&mut 0, &mut buffer);
            bytes
        }
    }
}

impl Buffer {
    const EMPTY: Self = Self { length: 0, value: ptr::null() };
}
