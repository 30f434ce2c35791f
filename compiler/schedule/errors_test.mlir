// RUN: irfarm-opt %s --schedule --split-input-file --verify-diagnostics -o /dev/null

!t = !irf.token<permute, tensor<4xf32>>
// expected-error @+1 {{a token is never finished}}
func.func private @f(%t: !t) {
  return
}

// -----

!t = !irf.token<permute, tensor<4xf32>>
// expected-error @+1 {{a public function cannot take or return a token}}
func.func @f(%t: !t) {
  irf.done %t : !t
  return
}

// -----

!t = !irf.token<permute, tensor<4xf32>>
// expected-note @+1 {{the token is defined here}}
func.func private @f(%t: !t) {
  irf.done %t : !t
  // expected-error @+1 {{a token is finished twice}}
  irf.done %t : !t
  return
}

// -----

!t = !irf.token<permute, tensor<4xf32>>
// expected-note @+1 {{the token is defined here}}
func.func private @f(%t: !t, %c: i1) {
  // expected-error @+1 {{a token is used by 'arith.select', which neither finishes it nor passes it on}}
  %u = arith.select %c, %t, %t : !t
  irf.done %u : !t
  return
}

// -----

!t = !irf.token<permute, tensor<4xf32>>
// expected-note @+1 {{the token is defined here}}
func.func private @f(%t: !t, %c: i1) {
  // expected-error @+1 {{a token is not finished on a path through here}}
  scf.if %c {
    irf.done %t : !t
  }
  return
}

// -----

!t = !irf.token<permute, tensor<4xf32>>
// expected-note @+1 {{the token is defined here}}
func.func private @f(%t: !t, %n: index) {
  scf.for %i = %n to %n step %n {
    // expected-error @+1 {{a token comes from outside this 'scf.for', so it could be finished many times}}
    irf.done %t : !t
  }
  return
}

// -----

!t = !irf.token<permute, tensor<4xf32>>
// expected-note @+1 {{the token is defined here}}
func.func private @f(%t: !t, %c: i1) {
  cf.cond_br %c, ^finish, ^leave
^finish:
  irf.done %t : !t
  return
^leave:
  // expected-error @+1 {{a token is not finished on a path through here}}
  return
}

// -----

!t = !irf.token<permute, tensor<4xf32>>
// expected-note @+1 {{the token is defined here}}
func.func private @f(%t: !t, %c: i1) {
  cf.br ^again
^again:
  // expected-error @+1 {{a token is finished on only some of the paths to here}}
  irf.done %t : !t
  cf.cond_br %c, ^again, ^leave
^leave:
  return
}

// -----

!t = !irf.token<permute, tensor<4xf32>>
// expected-note @+1 {{the token is defined here}}
func.func private @f(%t: !t) {
  irf.done %t : !t
  cf.br ^next
^next:
  // expected-error @+1 {{a token is finished twice}}
  irf.done %t : !t
  return
}

// -----

!t = !irf.token<permute, tensor<4xf32>>
// expected-note @+1 {{the token is defined here}}
func.func private @f(%t: !t) {
  // expected-error @+1 {{a token is finished twice}}
  cf.br ^next(%t, %t : !t, !t)
^next(%u: !t, %v: !t):
  irf.done %u : !t
  irf.done %v : !t
  return
}

// -----

!t = !irf.token<permute, tensor<4xf32>>
func.func private @f(%a: tensor<4xf32>, %c: i1) {
  cf.br ^again
^again:
  // expected-note @+1 {{the token is defined here}}
  %t = irf.start %a : tensor<4xf32> -> !t
  // expected-error @+1 {{a token is not finished on a path through here}}
  cf.cond_br %c, ^again, ^leave
^leave:
  irf.done %t : !t
  return
}

// -----

!t = !irf.token<permute, tensor<4xf32>>
func.func private @f(%a: tensor<4xf32>) {
  %t = irf.start %a : tensor<4xf32> -> !t
  // expected-error @+1 {{found no order that keeps permute within its overlap limit of 1: 2 transfers are in flight here}}
  %u = irf.start %a : tensor<4xf32> -> !t
  cf.br ^next
^next:
  irf.done %t : !t
  irf.done %u : !t
  return
}

// -----

!t = !irf.token<permute, tensor<4xf32>>
func.func private @f(%a: tensor<4xf32>) {
  %u = irf.start %a : tensor<4xf32> -> !t
  cf.br ^call
^call:
  // expected-error @+1 {{overlap limit of 1: a transfer is in flight across this recursive call}}
  call @f(%a) : (tensor<4xf32>) -> ()
  cf.br ^finish
^finish:
  irf.done %u : !t
  return
}
