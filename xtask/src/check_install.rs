//! Installing from outside the checkout.

pub fn run() -> anyhow::Result<()> {
    anyhow::bail!("check-install is not written")
}
