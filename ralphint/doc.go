// Package ralphint starts a provider so that it can change nothing outside its checkout.
//
// Fill in [Options], by hand or from a [Config], and call [Start]. It picks the
// backend for this system, admits or refuses the provider, and gives it scratch
// space. [NewPlan] shows what Start would do.
//
// For Ralph's own, smaller interface, see the package contain beneath this one.
package ralphint
