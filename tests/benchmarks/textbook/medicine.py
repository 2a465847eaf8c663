import numpy as np
from scipy.special import expit

from tests.benchmarks.textbook import Case

NA = np.nan


def network_meta_analysis(rng):
    arms = np.array([3] * 4 + [2] * 12)
    t = np.array([[*np.sort(rng.choice(4, count, replace=False)) + 1, *[NA] * (3 - count)] for count in arms])
    risk = expit(rng.normal(-2, 0.5, (16, 1)) + 0.3 * np.nan_to_num(t) + rng.normal(0, 0.5, t.shape))
    model = """model{
      for(i in 1:ns){
        w[i,1] <- 0; delta[i,1] <- 0; mu[i] ~ dnorm(0,.0001)
        for (k in 1:na[i]) {
          r[i,k] ~ dbin(p[i,k],n[i,k]); logit(p[i,k]) <- mu[i] + delta[i,k]; rhat[i,k] <- p[i,k] * n[i,k]
          dev[i,k] <- 2 * (r[i,k] * (log(r[i,k])-log(rhat[i,k]))
                    + (n[i,k]-r[i,k]) * (log(n[i,k]-r[i,k]) - log(n[i,k]-rhat[i,k])))
        }
        resdev[i] <- sum(dev[i,1:na[i]])
        for (k in 2:na[i]) {
          delta[i,k] ~ dnorm(md[i,k],taud[i,k]); md[i,k] <- d[t[i,k]] - d[t[i,1]] + sw[i,k]
          taud[i,k] <- tau *2*(k-1)/k; w[i,k] <- (delta[i,k] - d[t[i,k]] + d[t[i,1]])
          sw[i,k] <- sum(w[i,1:k-1])/(k-1)
        }
      }
      totresdev <- sum(resdev[]); d[1]<-0
      for (k in 2:nt){ d[k] ~ dnorm(0,.0001) }
      sd ~ dunif(0,5); tau <- pow(sd,-2); A ~ dnorm(-2, 3)
      for (c in 1:(nt-1)) { for (k in (c+1):nt) { or[c,k] <- exp(d[k] - d[c]); lor[c,k] <- (d[k]-d[c]) } }
      for (k in 1:nt) {
        logit(T[k]) <- A + d[k]; rk[k] <- nt+1-rank(d[],k); best[k] <- equals(rk[k],1)
        for (h in 1:nt) { prob[k,h] <- equals(rk[k],h); cumeff[k,h] <- sum(prob[k,1:h]) }
        SUCRA[k] <- sum(cumeff[k,1:(nt-1)]) / (nt-1)
      }
    }"""
    r = rng.binomial(100, risk) + 0 * t
    r[5, 0] = 0
    data = {"r": r, "n": 100 + 0 * t, "t": t, "na": arms, "ns": 16, "nt": 4}
    inits = {"d": [NA, 0, 0, 0], "sd": 1, "mu": np.zeros(16)}
    adapted = {"1:k-1": "1:(k-1)", "rank(d[],k)": "ranks[k]", "d[1]<-0": "d[1]<-0; ranks <- rank(d)"}
    return Case(model, data, "d sd totresdev T best SUCRA lor", inits, adapted)


def treatment_differences(rng):
    model = """model{
      for(i in 1:ns2) { y[i,2] ~ dnorm(delta[i,2],prec[i,2]) }
      for(i in (ns2+1):(ns2+ns3)) {
        for (k in 1:(na[i]-1)) { for (j in 1:(na[i]-1)) {
          Sigma[i,j,k] <- V[i]*(1-equals(j,k)) + var[i,k+1]*equals(j,k) } }
        Omega[i,1:(na[i]-1),1:(na[i]-1)] <- inverse(Sigma[i,,])
        y[i,2:na[i]] ~ dmnorm(delta[i,2:na[i]],Omega[i,1:(na[i]-1),1:(na[i]-1)])
        for (k in 1:(na[i]-1)){
          ydiff[i,k]<- y[i,(k+1)] - delta[i,(k+1)]; z[i,k]<- inprod2(Omega[i,k,1:(na[i]-1)], ydiff[i,1:(na[i]-1)]) }
        resdev[i]<- inprod2(ydiff[i,1:(na[i]-1)], z[i,1:(na[i]-1)])
      }
      for(i in 1:(ns2+ns3)){ for (k in 2:na[i]) {
        var[i,k] <- pow(se[i,k],2); prec[i,k] <- 1/var[i,k]; delta[i,k] <- d[t[i,k]] - d[t[i,1]] } }
      d[1]<-0; for (k in 2:3){ d[k] ~ dnorm(0,.0001) }
    }"""
    t = np.array([[1, 2, NA], [1, 3, NA], [2, 3, NA], [1, 2, 3], [1, 2, 3]])
    blank = 0 * t + [NA, 0, 0]
    data = {"t": t, "y": rng.normal(size=t.shape) + blank, "se": 0.7 + blank, "V": [NA] * 3 + [0.2] * 2}
    data |= {"na": [2, 2, 2, 3, 3], "ns2": 3, "ns3": 2}
    return Case(model, data, "d resdev", for_jags={"inprod2": "inprod", "var[": "vr["})


def _lifetimes(rng):
    x = rng.integers(2, size=60)
    return x, 300 * rng.weibull(1.5, 60) * np.exp(-0.5 * x), rng.uniform(100, 600, 60)


def weibull_survival(rng):
    x, t, limit = _lifetimes(rng)
    model = """model {
      for (i in 1:60) { t[i] ~ dweib(r, mu[i])I(t.cen[i],)
        log(mu[i]) <- b0 + b1 * x[i] }
      b0 ~ dnorm(0, 0.001); b1 ~ dnorm(0, 0.001); r ~ dgamma(1, 0.001); median <- pow(log(2) * exp(-b0), 1/r)
    }"""
    data = {"t": np.where(t < limit, t, NA), "t.cen": np.where(t < limit, 0, limit), "x": x}
    adapted = {"I(t.cen[i],)": "; gone[i] ~ dinterval(t[i], limit[i])"}
    inits = {"r": 1, "b0": -5, "t": np.where(t < limit, NA, limit + 1)}
    return Case(model, data, "b0 b1 r median", inits, adapted, {"gone": t > limit, "limit": limit})


def cox_counting_process(rng):
    x, t, limit = (each[:25] for each in _lifetimes(rng))
    model = """model {
      for (i in 1:N) { for (j in 1:T) {
        Y[i,j] <- step(obs.t[i] - t[j] + eps); dN[i,j] <- Y[i,j] * step(t[j+1] - obs.t[i] - eps) * fail[i] } }
      for (j in 1:T) {
        for (i in 1:N) { dN[i,j] ~ dpois(Idt[i,j]); Idt[i,j] <- Y[i,j] * exp(beta * Z[i]) * dL0[j] }
        dL0[j] ~ dgamma(mu[j], c); mu[j] <- 0.005 * (t[j+1] - t[j]) * c; S[j] <- pow(exp(-sum(dL0[1:j])), exp(beta))
      }
      c <- 0.001; beta ~ dnorm(0.0, 0.000001)
    }"""
    times = [*np.sort(t[t < limit]), 1000]
    data = {"N": 25, "T": len(times) - 1, "t": times, "obs.t": np.minimum(t, limit), "fail": t < limit}
    adapted = {"model {": "data {", "fail[i] } }": "fail[i] } } } model {"}
    return Case(model, data | {"Z": x - 0.5, "eps": 1e-9}, "beta S", {"dL0": np.ones(len(times) - 1)}, adapted)


def disease_map(rng):
    cells = np.array([(a, b) for a in range(5) for b in range(5)])
    near = np.abs(cells[:, None] - cells).sum(axis=2) == 1
    values, vectors = np.linalg.eigh(np.diag(near.sum(axis=1)) - near)
    model = """model {
      for (i in 1:N) { O[i] ~ dpois(mu[i]); log(mu[i]) <- log(E[i]) + alpha + b[i] + h[i]
        h[i] ~ dnorm(0, tau.h); RR[i] <- exp(alpha + b[i] + h[i]) }
      b[1:N] ~ car.normal(adj[], weights[], num[], tau.b)
      for (k in 1:sumNumNeigh) { weights[k] <- 1 }
      alpha ~ dflat(); tau.b ~ dgamma(1, 0.1); tau.h ~ dgamma(1, 0.1)
      sd.b <- sd(b[]); share <- sd.b / (sd.b + sd(h[]) + 1.0E-9)
    }"""
    data = {"N": 25, "O": rng.poisson(20 * np.exp(0.25 * (cells[:, 0] - 2))), "E": [20] * 25}
    data |= {"adj": np.nonzero(near)[1] + 1, "num": near.sum(axis=1), "sumNumNeigh": near.sum()}
    adapted = {
        "b[1:N] ~ car.normal(adj[], weights[], num[], tau.b)": "b <- B %*% u; for(k in 1:24){u[k] ~ dnorm(0, tau.b)}",
        "dflat()": "dnorm(0, 1.0E-6)",
    }
    basis = {"B": vectors[:, 1:] / np.sqrt(values[1:])}
    return Case(model, data, "alpha sd.b share RR", {"tau.b": 1, "alpha": 0, "b": np.zeros(25)}, adapted, basis, {})


def diagnostic_tests(rng):
    model = """model {
      y[1:4] ~ dmulti(p[1:4], n)
      p[1] <- pi*(Se1*Se2+cv) + (1-pi)*(1-Sp1)*(1-Sp2); p[2] <- pi*(Se1*(1-Se2)-cv) + (1-pi)*(1-Sp1)*Sp2
      p[3] <- pi*((1-Se1)*Se2-cv) + (1-pi)*Sp1*(1-Sp2); p[4] <- pi*((1-Se1)*(1-Se2)+cv) + (1-pi)*Sp1*Sp2
      cv ~ dunif(lo, hi); lo <- (Se1-1)*(1-Se2); hi <- min(Se1,Se2) - Se1*Se2
      Se1 ~ dbeta(20, 4); Se2 ~ dbeta(10, 4); Sp1 ~ dbeta(40, 2); Sp2 ~ dbeta(20, 2); pi ~ dbeta(1, 1)
    }"""
    return Case(model, {"y": rng.multinomial(200, [0.25, 0.1, 0.08, 0.57]), "n": 200}, "pi Se1 Se2 Sp1 Sp2 cv")


def growth_curves(rng):
    age = np.array([100, 400, 700, 1000, 1300, 1600])
    y = rng.normal(200, 25, (6, 1)) * expit((age - 700) / 350) + rng.normal(0, 6, (6, 6))
    model = """model {
      for (i in 1:6) { A[i] ~ dlnorm(mu, tau.A)
        for (j in 1:6) { Y[i,j] ~ dnorm(A[i] / (1 + exp(-(x[j] - mid) / scale)), tau) } }
      mu ~ dnorm(0, 1.0E-4); tau.A ~ dgamma(1, 0.01); tau ~ dgamma(1.0E-3, 1.0E-3)
      mid ~ dunif(0, 2000); scale ~ dunif(0, 2000)
    }"""
    return Case(model, {"Y": y, "x": age}, "mu mid scale tau", {"mu": 5, "mid": 500, "scale": 300})
