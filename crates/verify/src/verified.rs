//! Proof that IR has passed the verifier.

use std::cell::{OnceCell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use phiddle_ir::{Body, Context, GlobalId, Module};
use phiddle_text::Diagnostic;
use rustc_hash::FxHashMap;

use crate::function::{FunctionVerifier, VerifierCache};

/// A module with no errors. A clone is cheap, and shares its functions.
#[derive(Clone)]
pub struct Verified {
    module: Module,
    /// What checks of new bodies have worked out. It rests on no body, so it holds for every clone.
    kept: Rc<RefCell<VerifierCache>>,
    names: Rc<OnceCell<FxHashMap<String, GlobalId>>>,
}

/// A body that is valid for its function.
#[derive(Clone)]
pub struct VerifiedBody {
    function: GlobalId,
    body: Rc<Body>,
}

impl Verified {
    pub(crate) fn new(module: Module) -> Self {
        Self { module, kept: Rc::default(), names: Rc::default() }
    }

    /// The module.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// As [`Module::find`], from an index that the first call makes.
    pub fn find(&self, ctx: &Context, name: &str) -> Option<GlobalId> {
        let index = || {
            let mut names = FxHashMap::default();
            for (id, global) in self.module.globals() {
                names.entry(ctx.symbols.plain(global.name).into_owned()).or_insert(id);
            }
            names
        };
        self.names.get_or_init(index).get(name).copied()
    }

    /// The body of a function definition.
    pub fn body(&self, function: GlobalId) -> Option<VerifiedBody> {
        Some(VerifiedBody { function, body: self.module.body(function)?.clone() })
    }

    /// Judges another body for one of the module's functions. Of the errors' places, only their sites mean anything.
    pub fn check(&self, ctx: &Context, function: GlobalId, body: Body) -> Result<VerifiedBody, Vec<Diagnostic>> {
        let mut errors =
            FunctionVerifier::new(ctx, &self.module, None, &mut self.kept.borrow_mut()).check(function, &body);
        errors.retain(Diagnostic::is_error);
        if errors.is_empty() {
            return Ok(VerifiedBody { function, body: Rc::new(body) });
        }
        // A memo keeps a mistake from being reported twice, but the next body must be refused for it too.
        self.kept.take();
        Err(errors)
    }

    /// Judges another version of the whole module. A body that the two share is judged again only if some global has
    /// changed its type or is gone.
    pub fn check_module(&self, ctx: &Context, module: Module) -> Result<Verified, Vec<Diagnostic>> {
        let (mut errors, mut kept) = (crate::module::check(ctx, &module, None), VerifierCache::default());
        let mut checker = FunctionVerifier::new(ctx, &module, None, &mut kept);
        let is_steady = self.module.globals().all(|(id, old)| module.global(id).is_some_and(|new| new.ty == old.ty));
        for (function, body) in module.bodies() {
            if !is_steady || !self.module.body(function).is_some_and(|old| Rc::ptr_eq(old, body)) {
                errors.append(&mut checker.check(function, body));
            }
        }
        errors.retain(Diagnostic::is_error);
        if errors.is_empty() { Ok(Verified::new(module)) } else { Err(errors) }
    }

    /// Gives a function another body.
    pub fn replace(&mut self, body: VerifiedBody) {
        self.module.set_body(body.function, body.body);
    }
}

impl VerifiedBody {
    /// The function that it is the body of.
    pub fn function(&self) -> GlobalId {
        self.function
    }

    /// The body, as modules share it.
    pub fn shared(&self) -> &Rc<Body> {
        &self.body
    }
}

impl Deref for VerifiedBody {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}
