// The header from C++: its linkage, smart pointers, containers, and lambdas as callbacks.
#include <drystone.h>

#include <cmath>
#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

static_assert(std::is_trivially_copyable_v<DsBodyDesc> && std::is_standard_layout_v<DsEvent>);
static_assert(std::is_same_v<decltype(DS_NO_INDEX), uint32_t>);
static_assert(DsAttachment DS_ATTACHMENT_INIT.rotation.w == 1 && DsFilter DS_FILTER_INIT.layers == 1);

static void check(DsStatus status) {
    if (status != DS_OK) throw std::runtime_error(ds_last_error());
}

int main() {
    const std::string file = R"({"bodies": [{"shape": {"type": "sphere", "radius": 1}, "mass": 2}]})";
    DsWorld *made;
    check(ds_world_from_json(file.data(), file.size(), &made));
    const std::unique_ptr<DsWorld, decltype(&ds_world_free)> world(made, ds_world_free);

    size_t count;
    check(ds_world_bodies(world.get(), nullptr, 0, &count));
    std::vector<DsBody> bodies(count);
    check(ds_world_bodies(world.get(), bodies.data(), bodies.size(), &count));

    DsStepCallbacks callbacks;
    check(ds_step_callbacks_init(&callbacks, sizeof callbacks));
    callbacks.context = &bodies.at(0);
    callbacks.before_step = [](void *body, DsWorld *stepped) noexcept {
        ds_body_apply_force(stepped, *static_cast<DsBody *>(body), {0, 2 * 9.81f + 6, 0});
    };
    for (int step = 0; step < 60; step++) check(ds_world_step_with(world.get(), &callbacks));

    DsBodyState state;
    check(ds_body_state(world.get(), bodies[0], &state, sizeof state));
    if (!(std::abs(state.velocity.y - 3) < 1e-3)) throw std::runtime_error("6 N on 2 kg for 1 s must give 3 m/s");
    std::puts("C++ passed");
}
