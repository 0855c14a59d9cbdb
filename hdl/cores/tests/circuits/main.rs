mod router_blocks;
mod router_traffic;
mod support;
