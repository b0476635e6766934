// Gives two items of a walker their values at the trial, if it has just accepted that.
COMMON
uniform sampler2DRect states;
#for I in 2
uniform sampler2DRect current_I;
uniform sampler2DRect trial_I;
out vec4 next_I;
#end

void main() {
    // The age of a walker is 0 just after an accepted move.
    bool has_moved = gather(states, stream_index() / ITEMS_PER_WALKER).w == 0.0;
#for I in 2
    next_I = has_moved ? own(trial_I) : own(current_I);
#end
}
