mod pcs_blocks;
mod pcs_link;
mod router_blocks;
mod router_traffic;
mod support;
